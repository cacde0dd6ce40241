/* SPDX-License-Identifier: MIT */
/* The call tree as people read it: from chosen functions down, and with recursion folded. */
#ifndef ANALYSIS_STACKS_OUTLINE_H
#define ANALYSIS_STACKS_OUTLINE_H

#include "analysis/stacks/calls.h"

struct outline_row {
	const struct stack_function *function;
	size_t depth;
	u64 self, total;
	u64 calls;     /* or samples, as in the call tree */
	u64 recursive; /* the calls that were folded into it, which @calls includes */
};

struct outline_options {
	const struct table *tops; /* a set of struct function pointers; NULL for the whole tree */
	bool unfolded;
	double least_share; /* as a percentage of the cost of the tops */
};

struct outline {
	VEC(struct outline_row) rows; /* each before its callees, the most expensive first */
	bool folded;		      /* there was a recursion to fold */
};

/* Call it after calls_finish(). */
struct outline outline_of(const struct calls *calls, const struct outline_options *options);

#endif
