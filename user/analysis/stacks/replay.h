/* SPDX-License-Identifier: MIT */
/*
 * The fast path for call stacks. It applies paths' effects (see effects.h) to the stack, and does
 * only ordinary calls, returns and tail calls itself. Anything else goes to run_follow().
 */
#ifndef ANALYSIS_STACKS_REPLAY_H
#define ANALYSIS_STACKS_REPLAY_H

#include "analysis/stacks/runs.h"

/* Does the same as run_follow() for each run of each path of an EVENT_PATHS. */
void replay_paths(struct progress *progress, const struct event *event);

#endif
