/* SPDX-License-Identifier: MIT */
/* Splits CoreSight formatter frames into lanes. A lane holds the bytes of one trace ID. */
#ifndef DECODE_FRAMES_DEFORMAT_H
#define DECODE_FRAMES_DEFORMAT_H

#include "input/input.h"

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
			 enum protocol protocol);
/* Appends to @lanes. Returns the bytes consumed, which is @size unless it stops after a barrier. */
size_t deformat(struct deformatter *deformatter, const u8 *data, size_t size,
		struct lane lanes[LANE_COUNT]);

#endif
