/* SPDX-License-Identifier: MIT */
/* Operations on a thread's call stack. They also update the call tree and the durations. */
#ifndef ANALYSIS_STACKS_FRAMES_H
#define ANALYSIS_STACKS_FRAMES_H

#include "analysis/stacks/frame.h"

/* A deeper stack is set aside, and is found again as the thread returns to it. */
#define FRAMES_MAX 16384
#define STACKS_ASIDE_MAX 16

static inline struct place *move_place(const struct move *move)
{
	return stack_functions_place(&move->stacks->calls.stack_functions, move->code,
				     move->address);
}

/* Where code is missing or wrong, the trace still shows the way back to user space. */
static inline bool gap_hides_only_kernel(const struct gap *gap)
{
	return gap->reason == GAP_SWAP || (gap->has_address && address_is_kernel(gap->address));
}

static inline struct frame *move_top(const struct move *move)
{
	return vec_last(&move->thread->frames);
}

/*
 * Returns the index of the frame that began the chain of tail calls which ends at frame @count - 1.
 */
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
/* The same for a call whose start is seen, although its caller is not. */
void frames_begin_call(const struct move *move, struct place *place);
/* The same for a new coroutine, which has no callers. */
void frames_begin_coroutine(const struct move *move, struct place *place);
void frames_push(const struct move *move, struct place *place, enum frame_entry entry);
/* Ends all but the outermost @count. */
void frames_unwind(const struct move *move, size_t count);

/* Leaves the calls from index @count on with no duration, and notes why. */
void frames_untime(frames_t *frames, size_t count, enum untimed reason);
/* Removes all but the outermost @count, whose ends were not seen. */
void frames_abandon(const struct move *move, size_t count);

/* Gives call tree nodes to the frames from @index on. If @index is zero, it starts an open tree. */
void frames_attach(const struct move *move, frames_t *frames, size_t index);
/* Adds an open tree to the callees of @caller, or if that is NULL, to the top of the call tree. */
void frames_graft(const struct move *move, const struct frame *caller, struct call_node *tree);
/* The same, where @caller stands for the last of the outermost @count of @frames. */
void frames_graft_within(const struct move *move, const frames_t *frames, size_t count,
			 const struct frame *caller, struct call_node *tree);
/* Removes all but the outermost @count of @frames, without ending their calls. */
void frames_release(const struct move *move, frames_t *frames, size_t count);
/* Takes the thread's stack away and returns its frames, which no longer have nodes. */
frames_t frames_detach(const struct move *move);

/*
 * Returns how many of the outermost @count frames remain if execution resumes at @place in one of
 * them, or zero. With @by_function, an address inside a frame's function matches too.
 */
size_t frames_find(const frames_t *frames, size_t count, const struct place *place,
		   bool by_function);
/* Whether the address is exactly where a stack that was set aside would resume. */
bool frames_are_aside(const struct move *move);

/* The outermost frame has returned. Ends the stack, and gives its open tree, which is held. */
struct call_node *frames_leave_outermost(const struct move *move);
/* The same, but the function that it returned to becomes its caller. */
void frames_find_caller(const struct move *move);
/* Returns to the user code that entered the kernel. False if that entry was not seen. */
bool frames_leave_kernel(const struct move *move);
/* Keeps the stack for later, and leaves the thread with none. */
void frames_set_aside(const struct move *move);
/* The same, for a gap that hid only kernel code: the user-space calls stay intact. */
void frames_set_kernel_aside(const struct move *move);
/* Resumes a stack that was set aside, or else begins a new one. */
void frames_resume(const struct move *move);
/* The thread leaves the selection, if it has not already, or enters it. That cuts its calls. */
void frames_exclude(const struct move *move);
void frames_include(const struct move *move);
/* Ends the stack, and those set aside. */
void frames_end(const struct move *move);

#endif
