/* SPDX-License-Identifier: MIT */
/*
 * Breaks in a thread's trace that its stack survives, because it is known what they hide: the
 * module's swap, a wait in the scheduler, or code outside the filters.
 */
#ifndef ANALYSIS_STACKS_BREAKS_H
#define ANALYSIS_STACKS_BREAKS_H

#include "analysis/stacks/frames.h"

/*
 * Looks for a call with @role that the break is inside of. If there is one, drops its callees and
 * returns true. Call it before the thread's time moves on, and then call break_leave().
 */
bool break_enter(const struct move *move, enum function_role role);
/* The thread is at the address, somewhere on its way back to the innermost frame. */
void break_leave(const struct move *move);
/* Whether frame @index is on that way back. */
bool break_is_open(const frames_t *frames, size_t index);

/* Follows the step with which the thread has left the filtered code. */
void break_leave_filter(const struct move *move);

#endif
