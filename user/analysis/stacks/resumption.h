/* SPDX-License-Identifier: MIT */
/*
 * Which coroutine a switch has resumed. Several may fit, since they all call the same function to
 * switch. The thread then runs on a frame with no known callers, and each return from that frame
 * rules out the coroutines that would have returned elsewhere. When one is left, its frames become
 * the thread's, and the calls that have ended meanwhile get their callers and their durations.
 */
#ifndef ANALYSIS_STACKS_RESUMPTION_H
#define ANALYSIS_STACKS_RESUMPTION_H

#include "analysis/stacks/coroutines.h"

struct candidate {
	struct coroutine *coroutine;
	size_t first; /* how many of its frames were left when it was resumed */
	size_t count; /* and how many are now */
};

typedef VEC(struct candidate) candidates_t;

/* The thread has no stack, and has resumed one of @candidates. This takes them over. */
void resumption_begin(const struct move *move, candidates_t candidates);
/* The outermost frame returns. False if that is still to be followed; it may have a caller now. */
bool resumption_return(const struct move *move);
/* False unless a jump from the outermost frame is a return in all but name, and was followed. */
bool resumption_jump(const struct move *move);
/* Makes what it can of the returns so far, as no more will tell. The address is not used. */
void resumption_settle(const struct move *move);
/* Settles for any thread that may have resumed @coroutine. If so, the list may have changed. */
bool resumption_settle_claim(struct stacks *stacks, const struct coroutine *coroutine);
void resumption_free(struct stack_thread *thread);

#endif
