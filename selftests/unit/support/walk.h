/* SPDX-License-Identifier: MIT */
/* One core's random walk over Debian's C libraries, and the trace of it. */
#ifndef SUPPORT_WALK_H
#define SUPPORT_WALK_H

#include "image/image.h"
#include "support/encoder.h"

/* The arm64 library also stands in for a kernel, which lacks only a way out. */
enum region_name {
	REGION_ARM64,
	REGION_ARMHF,
	REGION_KERNEL,
	REGION_EXIT,
	REGION_COUNT
};

struct region {
	const char *path; /* NULL if the contents are made here */
	u64 base;
	struct image *image;
	u64 start, end;	    /* of its code */
	VEC(u64) functions; /* with bit 0 for T32 */
};

const struct region *walk_region(enum region_name name);

struct walk_options {
	u32 ranges;	 /* at least */
	u32 functions;	 /* how many an indirect branch chooses from: few make the trace repeat */
	u32 sync_period; /* in bytes */
	u32 max_depth;	 /* of speculation */
	bool ete, source_addresses;
	bool return_stack, cycles, timestamps;
	bool interrupts, kernel, aarch32;
};

struct walked_range {
	u64 start, end;
	u32 instructions;
	u32 taken;
	u64 tid;
};

typedef VEC(struct walked_range) ranges_t;

struct walk {
	ranges_t ranges;
	u64 cycles;
	struct encoder trace;
};

void walk_take(struct walk *walk, const struct walk_options *options, struct dice *dice);
void walk_free(struct walk *walk);

#endif
