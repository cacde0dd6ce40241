/* SPDX-License-Identifier: MIT */
/*
 * Switches of stacks. However one is written, it loads the stack pointer from another register and
 * then returns or jumps, and the code shows that. So does longjmp(), which stays on its own stack.
 * Only Go's scheduler is known by name, since it runs on a stack of its own between goroutines.
 */
#ifndef ANALYSIS_STACKS_SWITCHES_H
#define ANALYSIS_STACKS_SWITCHES_H

#include "analysis/stacks/coroutines.h"

/* @frame has run a block that has an sp_effect. */
void switch_note_block(struct frame *frame, const struct block *block);

/*
 * Each of these is true if it has followed the step to the address, and false if that is an
 * ordinary step. In the first two the innermost frame has loaded the stack pointer.
 */
bool switch_follow(const struct move *move); /* a return, or an indirect jump */
bool switch_call(const struct move *move);
bool switch_preempt(const struct move *move); /* a call of a ROLE_GO_PREEMPTS */

/* The thread's process begins a program, and so has no coroutines. */
void switch_start_program(const struct move *move);
void switch_forget(struct stacks *stacks, struct coroutines *coroutines);

#endif
