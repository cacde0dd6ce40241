/* SPDX-License-Identifier: MIT */
/* Takes CoreSight formatter frames apart into the bytes of each trace ID. */
#ifndef DECODE_FRAMES_DEFORMAT_H
#define DECODE_FRAMES_DEFORMAT_H

#include "input/input.h"

#define FLAGS_BYTE (FRAME_SIZE - 1)
#define ID_CHANGE 1
#define HALF_SYNC 0xff7f
#define HALF_SYNC_SIZE 2

#define TRACE_ID_NULL 0
#define TRACE_ID_UNKNOWN 0x80 /* not an ID: the lane of what comes before the first */
#define LANE_COUNT (TRACE_ID_UNKNOWN + 1)

/* From @offset on, a lane's bytes came from @position in the deformatted data. */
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
	bool port; /* it has syncs that only a port sends */
	u8 id;
	u8 filled;
	u8 frame[FRAME_SIZE];
	u32 recent; /* the last four bytes */
	u32 syncs;  /* full syncs in a row */
	u32 block_offset;
	u64 unframed; /* bytes that were in no whole frame */
	bool barrier; /* set where Linux has marked a break in the trace */
};

void deformatter_init(struct deformatter *deformatter, enum framing framing);
/* For first bytes that may begin anywhere and have no sync. Returns how many of them to skip. */
size_t deformatter_align(struct deformatter *state, const u8 *data, size_t size,
			 enum protocol protocol);
/* Appends to @lanes. Returns how much it took: all, unless it stops after a barrier. */
size_t deformat(struct deformatter *deformatter, const u8 *data, size_t size,
		struct lane lanes[LANE_COUNT]);

#endif
