// SPDX-License-Identifier: GPL-2.0
/*
 * An even byte of a frame is an ID when its bit 0 is set, and otherwise data
 * whose bit 0 is in the last byte. Odd bytes are always data. For an ID, the
 * bit in the last byte says that the next byte still belongs to the old ID.
 */
#include "qemu/osdep.h"

#include "formatter.h"

#define FRAME_FLAGS (FRAME_SIZE - 1)
#define ID_UNKNOWN (-1)
#define ID_NULL 0

/* The ID is repeated now and then, so that a wrapped buffer can be read. */
#define FRAMES_PER_ID 8

void formatter_reset(struct formatter *formatter)
{
	*formatter = (struct formatter){ .output = formatter->output, .id = ID_UNKNOWN };
}

static void formatter_append(struct formatter *formatter, uint8_t byte)
{
	formatter->frame[formatter->used++] = byte;
	if (formatter->used < FRAME_FLAGS)
		return;

	formatter->output(formatter, formatter->frame);
	formatter->frame[FRAME_FLAGS] = 0;
	formatter->used = 0;
	if (++formatter->frames % FRAMES_PER_ID == 0)
		formatter->id = ID_UNKNOWN;
}

static void formatter_put_data(struct formatter *formatter, uint8_t byte)
{
	if (formatter->used % 2 == 0) {
		formatter->frame[FRAME_FLAGS] |= (byte & 1) << formatter->used / 2;
		byte &= ~1;
	}
	formatter_append(formatter, byte);
}

static void formatter_put_id(struct formatter *formatter, uint8_t id)
{
	uint8_t *frame = formatter->frame;
	unsigned int pair = formatter->used / 2;
	uint8_t byte = id << 1 | 1;

	if (formatter->used % 2) {
		/* An ID needs an even place: it changes places with the last byte of data. */
		uint8_t data = frame[formatter->used - 1] | (frame[FRAME_FLAGS] >> pair & 1);

		frame[formatter->used - 1] = byte;
		frame[FRAME_FLAGS] |= 1 << pair;
		byte = data;
	}
	formatter->id = id;
	formatter_append(formatter, byte);
}

void formatter_write(struct formatter *formatter, uint8_t id, const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		while (formatter->id != id)
			formatter_put_id(formatter, id);
		formatter_put_data(formatter, data[i]);
	}
}

void formatter_pad(struct formatter *formatter)
{
	if (formatter->used)
		formatter_put_id(formatter, ID_NULL);
	while (formatter->used)
		formatter_put_data(formatter, 0);
}
