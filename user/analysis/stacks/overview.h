/* SPDX-License-Identifier: MIT */
/*
 * A timeline of each thread's calls, in bounded memory. When there are too many calls, short ones
 * lose their callees and are merged with their short neighbours.
 */
#ifndef ANALYSIS_STACKS_OVERVIEW_H
#define ANALYSIS_STACKS_OVERVIEW_H

#include "analysis/stacks/stacks.h"

#define OVERVIEW_BOXES_MAX 120000
#define OVERVIEW_GAPS_MAX 1000	/* for each thread */
#define OVERVIEW_WAITS_MAX 1000 /* likewise; the longest are kept */

/* One call, or several in a row from one caller. */
struct box {
	struct stack_function *function; /* that of the longest call */
	u64 start, end, longest;
	s64 level;
	u64 calls;
	bool cut, mixed;
};

struct overview_gap {
	u64 time;
	enum gap_reason reason;
};

/* A period for which a thread was off its CPU. */
struct overview_wait {
	u64 start, end;
	bool runnable; /* otherwise it slept */
};

struct overview_lane {
	const struct stack_thread *thread;
	VEC(struct box) boxes; /* callees before their callers */
	VEC(struct overview_gap) gaps;
	VEC(struct overview_wait) waits; /* in no particular order */
};

struct overview {
	VEC(struct overview_lane) lanes; /* by thread */
	u64 resolution;			 /* shorter calls are merged; zero if none are */
	size_t count, limit;
};

static inline struct box box_of(const struct slice *slice)
{
	return (struct box){ .function = slice->function,
			     .start = slice->start,
			     .end = slice->end,
			     .longest = slice->end - slice->start,
			     .level = slice->level,
			     .calls = slice->counted,
			     .cut = slice->cut };
}

/* Listens to @stacks. */
void overview_begin(struct overview *overview, struct stacks *stacks);
/* Call it after stacks_end(). */
void overview_finish(struct overview *overview);
void overview_free(struct overview *overview);

#endif
