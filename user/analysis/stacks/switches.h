/* SPDX-License-Identifier: MIT */
/*
 * Detects stack switches. Every implementation loads the stack pointer from another register and
 * then returns or jumps, which is visible in the code. longjmp() does the same but stays on its
 * stack. Only Go's scheduler is recognised by name, since it runs on its own stack between
 * goroutines.
 */
#ifndef ANALYSIS_STACKS_SWITCHES_H
#define ANALYSIS_STACKS_SWITCHES_H

#include "analysis/stacks/coroutines.h"

/* @frame has run a block that has an sp_effect. */
void switch_note_block(struct frame *frame, const struct block *block);

/*
 * Each of these returns true if it has followed the step to the address, and false for an ordinary
 * step. The first two require that the innermost frame has loaded the stack pointer.
 */
bool switch_follow(const struct move *move); /* a return, or an indirect jump */
bool switch_call(const struct move *move);
bool switch_preempt(const struct move *move); /* a call of a ROLE_GO_PREEMPTS */

/* The thread's process is starting a new program, so it has no coroutines. */
void switch_start_program(const struct move *move);
void switch_forget(struct stacks *stacks, struct coroutines *coroutines);

#endif
