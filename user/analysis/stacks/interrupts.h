/* SPDX-License-Identifier: MIT */
/* Counts and times the calls of Linux's interrupt handlers on each CPU. */
#ifndef ANALYSIS_STACKS_INTERRUPTS_H
#define ANALYSIS_STACKS_INTERRUPTS_H

#include "analysis/stacks/stacks.h"

/* One handler on one CPU. */
struct interrupt {
	struct interrupt_key {
		const struct stack_function *handler;
		s32 cpu;
		u32 soft;
	} key;
	u64 count;
	u64 timed; /* how many of those were traced whole. The rest are of those alone */
	u64 total, longest, longest_start; /* in the unit given by struct calls */
};

/* A zeroed struct is empty. */
struct interrupts {
	struct table table;
	VEC(struct handler_stack) threads;
	VEC(const struct interrupt *) list; /* after interrupts_finish(): by CPU, longest first */
};

/* Call it before the first event. The stacks must keep durations. */
void interrupts_watch(struct interrupts *interrupts, struct stacks *stacks);
void interrupts_finish(struct interrupts *interrupts);
void interrupts_free(struct interrupts *interrupts);

#endif
