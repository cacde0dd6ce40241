/* SPDX-License-Identifier: MIT */
/* Splits one call's time by what its thread was doing, and keeps its longest sleeps. */
#ifndef ANALYSIS_STACKS_TIME_SPLIT_H
#define ANALYSIS_STACKS_TIME_SPLIT_H

#include "analysis/stacks/stacks.h"

#define SLEEPS_KEPT 3
#define SLEEP_FRAMES_MAX 32

enum time_use {
	TIME_USER,
	TIME_KERNEL,
	TIME_INTERRUPTS,
	TIME_RUNNABLE,
	TIME_ASLEEP,
	TIME_FILTERED, /* in user code that was not traced */
	TIME_USE_COUNT
};

struct sleep {
	struct wait wait;
	size_t depth;					      /* of the whole stack */
	const struct stack_function *stack[SLEEP_FRAMES_MAX]; /* innermost first */
};

/* Times are in the unit given by struct calls. */
struct time_split {
	u64 spent[TIME_USE_COUNT];
	u64 sleep_count;
	struct sleep sleeps[SLEEPS_KEPT]; /* the longest first */

	/* The rest is for time_split.c. */
	u64 counted; /* the time up to which @spent goes */
	enum time_use break_use;
};

static inline void time_split_begin(struct time_split *split, u64 time)
{
	memset(split->spent, 0, sizeof(split->spent));
	split->sleep_count = 0;
	split->counted = time;
}

/* Gives @use the time up to @time. */
static inline void time_split_advance(struct time_split *split, enum time_use use, u64 time)
{
	split->spent[use] += time - min(time, split->counted);
	split->counted = max(time, split->counted);
}

/* Returns the use of the thread's new innermost frame, whose caller's was @outer. */
enum time_use time_use_of_entry(const struct stack_thread *thread, enum time_use outer);
/* These take what a struct stack_listener gets. @use is that of the innermost frame. */
void time_split_break(struct time_split *split, enum time_use use,
		      const struct stack_thread *thread, u64 until, bool filtered);
void time_split_wait(struct time_split *split, const struct stack_thread *thread,
		     const struct wait *wait);

#endif
