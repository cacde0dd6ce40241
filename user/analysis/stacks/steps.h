/* SPDX-License-Identifier: MIT */
/*
 * Applies calls, returns, jumps and exceptions to a thread's stack. A trace does not include the
 * stack pointer, so this relies on the kind of branch, its target, and the return addresses seen.
 */
#ifndef ANALYSIS_STACKS_STEPS_H
#define ANALYSIS_STACKS_STEPS_H

#include "analysis/stacks/frames.h"

/* In a longer chain of tail calls, each new one replaces the last. */
#define TAIL_CALLS_MAX 16

/* Follows the thread's step to the address, which is then in the innermost frame. */
void step_follow(const struct move *move);
/* The same for a thread that has no stack yet, or whose trace was broken. */
void step_follow_break(const struct move *move);
/* Follows a last step that is a return, whose target is not known. @move's address is not used. */
void step_finish(const struct move *move);
/*
 * Records that untraced code has run since the thread's step: only kernel code, unless @user.
 * @move's address is not used.
 */
void step_lose(const struct move *move, bool user);
/* Ends all of the thread's stacks. */
void step_end(const struct move *move);
/* Ends the innermost exception's handler. False if the exception was not seen. */
bool step_leave_handler(const struct move *move);

#endif
