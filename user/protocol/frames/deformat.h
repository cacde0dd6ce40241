/* SPDX-License-Identifier: MIT */
/* Splits CoreSight formatter frames into lanes. A lane holds the bytes of one trace ID. */
#ifndef PROTOCOL_FRAMES_DEFORMAT_H
#define PROTOCOL_FRAMES_DEFORMAT_H

#include "base/vec.h"
#include "protocol/source.h"

#define FLAGS_BYTE (FRAME_SIZE - 1)
#define ID_CHANGE 1
#define HALF_SYNC 0xff7f
#define HALF_SYNC_SIZE 2

#define TRACE_ID_NULL 0
#define TRACE_ID_UNKNOWN 0x80 /* not a real ID: the lane for bytes before the first ID */
#define LANE_COUNT (TRACE_ID_UNKNOWN + 1)

/* The lane's bytes from @offset on came from @position in the data passed to deformat(). */
struct lane_mark {
	u32 offset, position;
};

struct lane {
	VEC(u8) bytes;
	VEC(struct lane_mark) marks;
};

struct deformatter {
	enum framing framing;
	bool started, aligned;
	bool port; /* the data came from a trace port, and not from memory */
	u8 id;
	u8 filled;
	u8 frame[FRAME_SIZE];
	u32 recent; /* the last four bytes */
	u32 syncs;  /* consecutive full syncs */
	u32 block_offset;
	u64 unframed; /* bytes that were not part of a complete frame */
	bool barrier; /* set where Linux has marked a break in the trace */
};

void deformatter_init(struct deformatter *deformatter, enum framing framing);
/* Finds the first frame in data that may start anywhere and has no sync. Returns bytes to skip. */
size_t deformatter_align(struct deformatter *state, const u8 *data, size_t size,
			 const struct protocol_info *protocol);
/* Appends to @lanes. Returns the bytes consumed, which is @size unless it stops after a barrier. */
size_t deformat(struct deformatter *deformatter, const u8 *data, size_t size,
		struct lane lanes[LANE_COUNT]);
void lanes_free(struct lane lanes[LANE_COUNT]);

/* Returns the offset of the first whole frame. With @likely_aligned, offset 0 is favoured. */
size_t frame_start_find(const u8 *data, size_t size, u8 async_size, bool likely_aligned);

/*
 * Passes a frame's data bytes and trace IDs to @data and @id, so that each byte follows its ID.
 *
 * A frame is 15 bytes and a byte of flags. An even byte with bit 0 set changes the trace ID, and
 * its flag says whether the next byte still belongs to the old ID. Any other even byte is data, and
 * its flag holds the data's bit 0. ID 0x7f is forbidden, so an even 0xff can only be part of a
 * sync.
 */
static __always_inline void frame_parse(const u8 *frame, void (*data)(void *context, u8 byte),
					void (*id)(void *context, u8 id), void *context)
{
	for (int i = 0; i < FLAGS_BYTE; i += 2) {
		bool flag = frame[FLAGS_BYTE] >> i / 2 & 1, paired = i + 1 < FLAGS_BYTE;

		if (frame[i] & ID_CHANGE) {
			if (flag && paired) {
				data(context, frame[i + 1]);
				paired = false;
			}
			id(context, frame[i] >> 1);
		} else {
			data(context, frame[i] | flag);
		}
		if (paired)
			data(context, frame[i + 1]);
	}
}

#endif
