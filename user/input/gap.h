/* SPDX-License-Identifier: MIT */
/* Gaps: the reasons why execution can be missing from the output. */
#ifndef INPUT_GAP_H
#define INPUT_GAP_H

#include "image/image.h"

#define NO_CPU (-1)

enum gap_reason {
	/* Lost before it reached the file. */
	GAP_WRAP,
	GAP_RING_FULL,
	GAP_OVERFLOW,
	GAP_POWER_DOWN,
	GAP_SINK_FULL,
	GAP_SINK_ERROR,
	GAP_SHARED_SINK,
	GAP_PAUSED,
	GAP_SWAP,
	GAP_NO_MEMORY,
	GAP_SIDEBAND_LOST,
	GAP_CODE_REPLACED,
	GAP_NO_SOURCE,
	GAP_PRIVILEGED,
	GAP_GUEST,
	GAP_STOPPED,
	GAP_OUTLIVED,
	GAP_SAMPLES_LOST,
	GAP_COLLISION,
	GAP_OTHER,
	GAP_NO_DATA,
	GAP_TRUNCATED,
	GAP_DAMAGED,
	/* In the file, but not decoded. */
	GAP_UNKNOWN_SOURCE,
	GAP_UNKNOWN_THREAD,
	GAP_UNSYNCED,
	GAP_CORRUPT_PACKET,
	GAP_BAD_RECORD,
	GAP_UNATTRIBUTED,
	GAP_NO_IMAGE,
	GAP_BUILD_ID_MISMATCH,
	GAP_CODE_MODIFIED,
	GAP_CONTRADICTION,
	GAP_RETURN_STACK,
	GAP_UNKNOWN_PATH,
	GAP_DISCARDED,
	GAP_IMPOSSIBLE_BRANCH,
	GAP_CHAIN_CUT,
	GAP_REASON_COUNT
};

/* Execution that is, or may be, missing from the output. A field is zero if it is not known. */
struct gap {
	enum gap_reason reason;
	s32 cpu;   /* or NO_CPU */
	u64 bytes; /* of trace */
	u64 instructions, samples;
	u64 time_start, time_end; /* nanoseconds, on the recording's clock */
	bool has_address;
	u64 address;		   /* where decoding stopped */
	const struct image *image; /* mapped there, if any */
	u64 offset;		   /* of @address in @image */
};

struct gap_text {
	const char *name; /* the stable name that scripts see */
	const char *cause;
	const char *remedy;
};

const struct gap_text *gap_text(enum gap_reason reason);

#endif
