// SPDX-License-Identifier: MIT
/*
 * An even byte of a frame is a new ID if its bit 0 is set. Otherwise it is data, whose bit 0 is
 * stored in the frame's last byte. For an ID, that stored bit means the next byte has the old ID.
 */
#include "output/export/formatter.h"

#define FLAGS (FRAME_SIZE - 1)

static void advance(struct formatter *formatter)
{
	if (++formatter->filled < FLAGS)
		return;
	fwrite_unlocked(formatter->frame, 1, FRAME_SIZE, formatter->out);
	formatter->size += FRAME_SIZE;
	formatter->filled = formatter->frame[FLAGS] = 0;
}

static void put_data(struct formatter *formatter, u8 byte)
{
	u8 even = ~formatter->filled & 1;

	formatter->frame[formatter->filled] = byte & ~even;
	formatter->frame[FLAGS] |= (byte & even) << formatter->filled / 2;
	advance(formatter);
}

static void put_id(struct formatter *formatter, u8 id)
{
	u8 *frame = formatter->frame, slot = formatter->filled / 2, even = 2 * slot;

	if (formatter->filled != even) {
		frame[even + 1] = frame[even] | bits(frame[FLAGS], slot, slot);
		frame[FLAGS] |= BIT(slot);
	}
	frame[even] = id << 1 | 1;
	formatter->id = id;
	advance(formatter);
}

void formatter_add(struct formatter *formatter, u8 id, const u8 *data, size_t size)
{
	if (size && id != formatter->id)
		put_id(formatter, id);
	for (size_t i = 0; i < size; i++)
		put_data(formatter, data[i]);
}

/* Add a whole frame of padding: if perf pauses in the last frame, it drops the rest of it. */
void formatter_flush(struct formatter *formatter)
{
	static const u8 padding[FLAGS];

	formatter_add(formatter, TRACE_ID_NULL, padding, sizeof(padding));
	while (formatter->filled)
		put_data(formatter, 0);
}
