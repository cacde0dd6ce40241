/* SPDX-License-Identifier: MIT */
/*
 * How often control passed through something that has several places in a function, such as a
 * source line. A compiler spreads one pass over many instructions, whose counts must not be added
 * up. It also makes copies for different paths, whose counts must. The flow graph tells them apart:
 * a pass goes on from one place to the next, until a loop goes round.
 */
#ifndef ANALYSIS_SOURCE_PASSES_H
#define ANALYSIS_SOURCE_PASSES_H

#include "analysis/profile/flow_graph.h"

enum pass_rule {
	PASS_GOES_ON,  /* a pass that is going on when it comes here is not counted again */
	PASS_OWN_LOOP, /* nor does going round the loop that the run heads begin a new one */
	PASS_FOLLOWS,  /* if any pass is going on, nothing but that loop begins a new one */
	PASS_BEGINS,   /* each time is a new pass */
};

/* One place of what is counted. */
struct pass_mark {
	const void *key; /* what is counted */
	size_t run;	 /* NO_RUN if it did not run */
	enum pass_rule rule;
	/* Unless they are NULL, a pass ends at another key's mark whose @group is its @ended_by. */
	const void *group, *ended_by;
};

/* Those of one run are in the order in which they are met. */
typedef VEC(struct pass_mark) pass_marks_t;

typedef void passes_fn(const void *key, u64 passes);

/* Calls @take once for each key that ran. */
void passes_count(const struct flow_graph *graph, const pass_marks_t *marks, passes_fn *take);

#endif
