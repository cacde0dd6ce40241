/* SPDX-License-Identifier: MIT */
/* Finds where in a thread's trace it was off its CPU. The scheduler's records come in advance. */
#ifndef ANALYSIS_STACKS_WAITS_H
#define ANALYSIS_STACKS_WAITS_H

#include "base/table.h"
#include "input/sideband.h"

struct stack_thread;
struct stacks;

/* A zeroed struct has no waits. */
struct waits {
	struct table threads;
	size_t count;
	bool recorded; /* the input has them */
	bool lost;     /* but not all */
};

void waits_add(struct waits *waits, const struct wait *wait);
/* Tells the listeners of an untraced period, from the thread's time to @until, and its waits. */
void waits_pass(struct stacks *stacks, const struct stack_thread *thread, u64 until);
void waits_free(struct waits *waits);

#endif
