/* SPDX-License-Identifier: MIT */
/*
 * Works out which coroutine a switch has resumed. Several may match, since they all call the same
 * function to switch. The thread then runs on a frame with no known callers, and each return from
 * that frame rules out the candidates that would have returned elsewhere. When one is left, its
 * frames become the thread's, and the calls that ended meanwhile get their callers and durations.
 */
#ifndef ANALYSIS_STACKS_RESUMPTION_H
#define ANALYSIS_STACKS_RESUMPTION_H

#include "analysis/stacks/coroutines.h"

struct candidate {
	struct coroutine *coroutine;
	size_t first; /* how many of its frames were left when it was resumed */
	size_t count; /* how many are left now */
};

typedef VEC(struct candidate) candidates_t;

/* The thread has no stack, and has resumed one of @candidates. Takes ownership of the list. */
void resumption_begin(const struct move *move, candidates_t candidates);
/*
 * Handles a return from the outermost frame. If the result is false, the caller must still follow
 * the return, and the frame may have gained a caller.
 */
bool resumption_return(const struct move *move);
/*
 * Returns true if a jump from the outermost frame acts as a return, and has been followed as one.
 */
bool resumption_jump(const struct move *move);
/* Decides from the returns seen so far, when no more will come. @move's address is not used. */
void resumption_settle(const struct move *move);
/*
 * Settles the thread that may have resumed @coroutine. Returns true if there was one, in which case
 * the list of coroutines may have changed.
 */
bool resumption_settle_claim(struct stacks *stacks, const struct coroutine *coroutine);
void resumption_free(struct stack_thread *thread);

#endif
