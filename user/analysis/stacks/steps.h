/* SPDX-License-Identifier: MIT */
/*
 * What a change of flow does to the stack. A trace does not give the stack pointer, so all is
 * decided from the kind of the branch, where it leads, and the return addresses that were seen.
 */
#ifndef ANALYSIS_STACKS_STEPS_H
#define ANALYSIS_STACKS_STEPS_H

#include "analysis/stacks/frames.h"

/* Follows the thread's step to the address. Afterwards the innermost frame holds it. */
void step_follow(const struct move *move);
/* The same for a thread that has no stack yet, or whose trace was broken. */
void step_follow_break(const struct move *move);
/*
 * Code that is not known has run since the thread's step: only the kernel's, unless @user. The
 * address is not used.
 */
void step_lose(const struct move *move, bool user);
/* Ends all of the thread's stacks. */
void step_end(const struct move *move);
/* Ends the innermost exception's handler. False if the exception was not seen. */
bool step_leave_handler(const struct move *move);

#endif
