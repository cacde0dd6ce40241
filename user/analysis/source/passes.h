/* SPDX-License-Identifier: MIT */
/*
 * Counts how often control passed through something that is spread over a function, such as a
 * source line. A compiler splits one pass over many instructions, whose counts must not be added.
 * It also duplicates code for different paths, and those counts must be added. The flow graph tells
 * the two apart: a pass continues from one mark to the next until a loop repeats.
 */
#ifndef ANALYSIS_SOURCE_PASSES_H
#define ANALYSIS_SOURCE_PASSES_H

#include "analysis/profile/flow_graph.h"

enum pass_rule {
	PASS_GOES_ON,  /* a pass that is already in progress is not counted again */
	PASS_OWN_LOOP, /* the same, and repeating the loop that starts here begins no pass */
	PASS_FOLLOWS,  /* if any pass is in progress, only repeating that loop begins one */
	PASS_BEGINS,   /* every execution begins a pass */
};

/* One occurrence, in the code, of the thing that is counted. */
struct pass_mark {
	const void *key; /* what is counted */
	size_t run;	 /* NO_RUN if it did not run */
	enum pass_rule rule;
	/* A pass ends at another key's mark whose @group equals its @ended_by. Both may be NULL. */
	const void *group, *ended_by;
};

/* The marks of each run must be in execution order. */
typedef VEC(struct pass_mark) pass_marks_t;

typedef void passes_fn(const void *key, u64 passes);

/* Calls @take once for each key that ran. */
void passes_count(const struct flow_graph *graph, const pass_marks_t *marks, passes_fn *take);

#endif
