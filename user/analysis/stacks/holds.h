/* SPDX-License-Identifier: MIT */
/*
 * The time for which a lossless capture held its target is not the program's own. So calls are
 * timed by a clock that stands still meanwhile.
 */
#ifndef ANALYSIS_STACKS_HOLDS_H
#define ANALYSIS_STACKS_HOLDS_H

#include "base/vec.h"

/* All zeros is none. Times are in any one unit. */
struct holds {
	VEC(struct hold) list;
	u64 total;
};

/* The clock stood still at @time, which is not before the last, for @length. */
void holds_add(struct holds *holds, u64 time, u64 length);
/* What the trace's own clock read at @time. */
u64 holds_trace_time(const struct holds *holds, u64 time);
void holds_free(struct holds *holds);

#endif
