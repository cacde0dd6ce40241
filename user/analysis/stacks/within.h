/* SPDX-License-Identifier: MIT */
/* Decides which calls a selection is within, as the stacks enter them. */
#ifndef ANALYSIS_STACKS_WITHIN_H
#define ANALYSIS_STACKS_WITHIN_H

#include "analysis/selection/selection.h"
#include "base/error.h"

struct call_node;
struct frame;
struct stack_thread;
struct stacks;

struct skipped_span {
	u64 start, end;
};

struct within {
	const struct call_choice *choice; /* NULL if the selection is not by call */
	/* Optional. It sees each call that the rest of the selection has. */
	void (*take_call)(void *context, struct call_id call, u64 start);
	void *context;

	u64 calls;			 /* how many of those there have been */
	const struct stack_thread *left; /* the last that returned from a selected call; or NULL */
	/* What ran outside the calls, by the thread's count of instructions. Its reader empties it.
	 */
	VEC(struct skipped_span) skipped;

	/* How many instructions were skipped in each open tree, by the number of its top node. */
	VEC(u64) skipped_in;
	u64 missed; /* those whose callers were found later, and are in the selection */
};

/* Call it before the first event. */
void within_begin(struct stacks *stacks, const struct call_choice *choice);
/*
 * Returns whether a new frame of a watched function is selected. @number is as in struct call_id,
 * or zero if the call's first instruction was not seen.
 */
bool within_enter(struct within *within, const struct stack_thread *thread, u32 number, u64 start);
/* The thread's last @instructions ran outside the calls. */
void within_skip(struct within *within, const struct stack_thread *thread, u64 instructions);
/* The open @tree is about to be added to the callees of @caller, which may be NULL. */
void within_graft(struct stacks *stacks, const struct frame *caller, const struct call_node *tree);
/* Call it after the last event. It says what was missed, if anything. */
void within_end(struct stacks *stacks, notice_fn *notice);
void within_free(struct within *within);

#endif
