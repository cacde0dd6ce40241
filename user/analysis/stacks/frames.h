/* SPDX-License-Identifier: MIT */
/* The moves that a thread's stack can make, and what each adds to the calls. */
#ifndef ANALYSIS_STACKS_FRAMES_H
#define ANALYSIS_STACKS_FRAMES_H

#include "analysis/stacks/stacks.h"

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

/* As 64-bit Linux divides the addresses. */
static inline bool address_is_kernel(u64 address)
{
	return address & BIT(55);
}

static inline struct frame *move_top(const struct move *move)
{
	return vec_last(&move->thread->frames);
}

/* The index of the frame that the last of the outermost @count returns for. */
static inline size_t frames_chain_base(const frames_t *frames, size_t count)
{
	while (frames->at[--count].entry == ENTRY_JUMP)
		continue;
	return count;
}

/* Gives a thread that has no stack one frame, whose callers are not known. */
void frames_begin(const struct move *move, struct place *place);
/* The same for a call that is resumed. Its slice begins at @start. */
void frames_begin_inside(const struct move *move, u64 start);
/* The same for a new coroutine, which has no callers. */
void frames_begin_coroutine(const struct move *move, struct place *place);
void frames_push(const struct move *move, struct place *place, enum frame_entry entry);
/* Ends all but the outermost @count. */
void frames_unwind(const struct move *move, size_t count);

/* Adds a call that ended at @end to the durations, unless it is cut. @caller may be NULL. */
void frames_time(const struct move *move, const struct frame *frame, const struct frame *caller,
		 u64 end);

/* Finds the nodes of the frames from @index on, below that of the one before, or in a new tree. */
void frames_attach(const struct move *move, frames_t *frames, size_t index);
/* Adds an open tree to the callees of @caller, or if that is NULL, to the top of the call tree. */
void frames_graft(const struct move *move, const struct frame *caller, struct call_node *tree);
/* Leaves the thread with no stack, and gives its frames, which no longer have nodes. */
frames_t frames_detach(const struct move *move);

/* How many of @frames are left if the address goes on with one of them; zero if it does not. */
size_t frames_find(const frames_t *frames, size_t count, const struct place *place,
		   bool by_routine);
/* Whether the address goes on exactly where a stack that was set aside left off. */
bool frames_are_aside(const struct move *move);

/* The outermost frame has returned. Ends the stack, and gives its open tree, which is held. */
struct call_node *frames_leave_outermost(const struct move *move);
/* The same, but the place that it returned to becomes its caller. */
void frames_find_caller(const struct move *move);
/* Goes back to the user code that entered the kernel. False if that was not seen. */
bool frames_leave_kernel(const struct move *move);
/* Keeps the stack for later, and leaves the thread with none. */
void frames_set_aside(const struct move *move);
/* The same after a gap in the kernel's trace alone: the calls in user space remain whole. */
void frames_set_kernel_aside(const struct move *move);
/* Goes on with a stack that was set aside, or else begins one. */
void frames_resume(const struct move *move);
/* Ends the stack, and those set aside. */
void frames_end(const struct move *move);

#endif
