/* SPDX-License-Identifier: MIT */
/* Finds the loops of a function that repeated, and counts their iterations. */
#ifndef ANALYSIS_PROFILE_LOOPS_H
#define ANALYSIS_PROFILE_LOOPS_H

#include "analysis/profile/functions.h"

struct loop {
	u64 head;	/* the file offset at which it is entered */
	u64 entries;	/* zero if it was entered only before the trace, or in gaps */
	u64 iterations; /* the total, not counting a final test at the top that only exits */
};

/* Must start zeroed. */
struct loops {
	VEC(struct loop) list; /* by head */
};

void loops_find(struct loops *loops, const struct function *function);

#endif
