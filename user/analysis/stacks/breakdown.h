/* SPDX-License-Identifier: MIT */
/*
 * What single calls of some functions spent, by chain of callees. The call tree cannot tell: it
 * adds all calls up. Of a recursion, only the outermost call is followed.
 */
#ifndef ANALYSIS_STACKS_BREAKDOWN_H
#define ANALYSIS_STACKS_BREAKDOWN_H

#include "analysis/stacks/stacks.h"

/* What is deeper, or has less of both the instructions and the time, counts in its caller. */
#define BREAKDOWN_DEPTH_MAX 16
#define BREAKDOWN_PERCENT_MIN 2

struct spending {
	const struct routine *routine;
	size_t depth;
	u64 calls, instructions;
	u64 duration; /* in the unit of the calls */
};

/* One call. */
struct breakdown {
	VEC(struct spending) rows; /* itself, and then its callees, each before its own */
	u64 first;		   /* the thread's instructions before it */
	u64 start;
	const struct stack_thread *thread;
	bool abridged; /* there were too many chains to keep */
};

struct breakdowns {
	VEC(struct watch) watches;
	struct table binaries, parts;
	struct table slowest, latest; /* by routine; by thread */
	VEC(struct part *) spare_roots;
	u64 calls;
};

void breakdowns_init(struct breakdowns *breakdowns);
/* These take the entries and slices of @stacks. @name is as for function_matches(). */
void breakdowns_watch_name(struct breakdowns *breakdowns, struct stacks *stacks, const char *name);
/* The function that holds a run-time @address. */
void breakdowns_watch_address(struct breakdowns *breakdowns, struct stacks *stacks, u64 address);
void breakdowns_free(struct breakdowns *breakdowns);

/* After stacks_end(). The slowest call of a function that was watched by name, or NULL. */
const struct breakdown *breakdown_of_slowest(const struct breakdowns *breakdowns,
					     const struct routine *routine);
/* The call, watched by address, that @thread was in when it had run @instructions; or NULL. */
const struct breakdown *breakdown_at(const struct breakdowns *breakdowns,
				     const struct stack_thread *thread, u64 instructions);

#endif
