/* SPDX-License-Identifier: MIT */
/* The loops of a function that went round, and how often. */
#ifndef ANALYSIS_PROFILE_LOOPS_H
#define ANALYSIS_PROFILE_LOOPS_H

#include "analysis/profile/functions.h"

struct loop {
	u64 head;	/* the file offset at which it is entered */
	u64 entries;	/* zero if it was entered only before the trace, or in gaps */
	u64 iterations; /* in all; a last test at its top, that only leaves it, is not one */
};

/* All zeros is none. */
struct loops {
	VEC(struct loop) list; /* by head */
};

void loops_find(struct loops *loops, const struct function *function);

#endif
