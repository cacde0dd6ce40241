/* SPDX-License-Identifier: MIT */
/*
 * The periods in which a lossless capture held its target stopped. They are not the program's own
 * time, so calls are timed by a clock that pauses during them.
 */
#ifndef ANALYSIS_STACKS_HOLDS_H
#define ANALYSIS_STACKS_HOLDS_H

#include "base/vec.h"

/* Must start zeroed. Times may be in any unit, as long as it is the same one. */
struct holds {
	VEC(struct hold) list;
	u64 total;
};

/* Records that the clock paused at @time for @length. Calls must be in time order. */
void holds_add(struct holds *holds, u64 time, u64 length);
/* Converts @time on the pausing clock back to the trace's clock. */
u64 holds_trace_time(const struct holds *holds, u64 time);
void holds_free(struct holds *holds);

#endif
