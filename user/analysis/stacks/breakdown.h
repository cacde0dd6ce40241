/* SPDX-License-Identifier: MIT */
/*
 * Breaks down single calls of chosen functions by call path. The call tree cannot do this, because
 * it sums all calls. In a recursion, only the outermost call is broken down.
 */
#ifndef ANALYSIS_STACKS_BREAKDOWN_H
#define ANALYSIS_STACKS_BREAKDOWN_H

#include "analysis/stacks/time_split.h"

/*
 * A callee counts in its caller if it is deeper than this, or below this share of both the
 * instructions and the time.
 */
#define BREAKDOWN_DEPTH_MAX 16
#define BREAKDOWN_PERCENT_MIN 2

struct breakdown_row {
	const struct stack_function *function;
	size_t depth;
	u64 calls, instructions;
	u64 duration; /* in the unit given by struct calls */
};

/* One call. */
struct breakdown {
	const void *key;		/* in one of the tables of struct breakdowns */
	VEC(struct breakdown_row) rows; /* the call itself and then its callees, in preorder */
	u64 first;			/* the thread's instruction count when the call began */
	u64 start;
	const struct stack_thread *thread;
	const struct stacks *stacks;
	struct time_split time;
	bool abridged; /* there were too many call paths to keep */
};

struct breakdowns {
	VEC(struct function_watch) watches;
	struct stacks *stacks;
	struct table parts;
	struct table slowest, latest; /* by function; by thread */
	VEC(struct path_node *) spare_roots;
	u64 calls;
	/* If @thread is set, a watch by address ignores the calls that it begins after that count.
	 */
	struct {
		const struct stack_thread *thread;
		u64 instructions;
	} wanted;
};

void breakdowns_init(struct breakdowns *breakdowns);
/*
 * Listens to @stacks for the functions that match @name, as for function_matches(). If that is
 * NULL, it watches the function that contains the run-time @address.
 */
void breakdowns_watch(struct breakdowns *breakdowns, struct stacks *stacks, const char *name,
		      u64 address);
void breakdowns_free(struct breakdowns *breakdowns);

/* Returns the slowest call of a function watched by name, or NULL. Call it after stacks_end(). */
const struct breakdown *breakdown_of_slowest(const struct breakdowns *breakdowns,
					     const struct stack_function *function);
/* The call, watched by address, that @thread was in when it had run @instructions; or NULL. */
const struct breakdown *breakdown_at(const struct breakdowns *breakdowns,
				     const struct stack_thread *thread, u64 instructions);

#endif
