/* SPDX-License-Identifier: MIT */
/* The moves that a thread's stack can make, and what each adds to the calls. */
#ifndef ANALYSIS_FRAMES_H
#define ANALYSIS_FRAMES_H

#include "analysis/stacks.h"

/* A deeper stack is set aside, and is found again as the thread returns to it. */
#define FRAMES_MAX 16384
#define STACKS_ASIDE_MAX 16

/* One thread, and where it has come to. */
struct move {
	struct stacks *stacks;
	struct stack_thread *thread;
	const struct code *code;
	u64 address;
};

static inline struct place *move_place(const struct move *move)
{
	return routines_place(&move->stacks->calls.routines, move->code, move->address);
}

void frames_push(const struct move *move, struct place *place, enum frame_entry entry);
/* Ends all but the outermost @count. */
void frames_unwind(const struct move *move, size_t count);

/* How many of @frames are left if the address goes on with one of them; zero if it does not. */
size_t frames_find(const frames_t *frames, size_t count, const struct place *place,
		   bool by_routine);
/* Whether the address goes on exactly where a stack that was set aside left off. */
bool frames_are_aside(const struct move *move);

/* The outermost frame has returned, to a caller that was not known. */
void frames_find_caller(const struct move *move);
/* Keeps the stack for later, and leaves the thread with none. */
void frames_set_aside(const struct move *move);
/* Goes on with a stack that was set aside, or else begins one. */
void frames_resume(const struct move *move);
/* Ends the stack, and those set aside. */
void frames_end(const struct move *move);

#endif
