/* SPDX-License-Identifier: MIT */
/*
 * Keeps exactly some calls that an overview may merge away: each function's slowest, with its
 * callers and its longest callees, and the last calls of the trace. Memory grows with the number
 * of functions and the depth of their stacks, and not with the length of the trace.
 */
#ifndef ANALYSIS_STACKS_CLOSEUPS_H
#define ANALYSIS_STACKS_CLOSEUPS_H

#include "analysis/stacks/stacks.h"

#define CLOSEUP_CALLEES_MAX 32
#define CLOSEUP_RECENT 2048 /* the callees are chosen from this many slices */

typedef VEC(struct slice) slices_t;

/* A slowest call, or a caller of one. */
struct kept_call {
	struct slice slice;

	/* After closeups_finish(). */
	struct kept_call *caller; /* NULL if it is outermost */
	size_t depth;
	bool shown; /* for the writer's own use */
};

typedef VEC(struct kept_call) kept_calls_t; /* of one thread, callees before their callers */

/* A function's slowest call. If it switched stacks, this is its last part. */
struct closeup {
	const struct stack_function *function;
	struct slice slice;
	slices_t callees;	/* direct or not, in the reverse order of their ends */
	bool abridged;		/* it may have had others */
	struct kept_call *call; /* after closeups_finish() */
};

struct closeups {
	struct table slowest;	   /* of struct closeup */
	VEC(kept_calls_t) threads; /* by index */
	size_t count, limit;	   /* of the calls in @threads */
	struct slice *recent;	   /* a ring */
	u64 seen;
};

/* Listens to @stacks. */
void closeups_begin(struct closeups *closeups, struct stacks *stacks);
/* Call it after stacks_end(). */
void closeups_finish(struct closeups *closeups);
void closeups_free(struct closeups *closeups);

/* NULL if no call of @function was timed, or if no slice ended its slowest. */
const struct closeup *closeup_of(const struct closeups *closeups,
				 const struct stack_function *function);
/* Returns those of the trace's last slices that are @thread's, in order. The caller frees them. */
slices_t closeups_last(const struct closeups *closeups, const struct stack_thread *thread);

#endif
