/* SPDX-License-Identifier: MIT */
/* Follows a thread through blocks of code, one at a time. This defines what replay.h must do. */
#ifndef ANALYSIS_STACKS_RUNS_H
#define ANALYSIS_STACKS_RUNS_H

#include "analysis/stacks/frames.h"

/* A thread's progress through one event's instructions. */
struct progress {
	struct stacks *stacks;
	struct stack_thread *thread;
	u64 first; /* the thread's instructions before the event */

	/* These are set if the stacks are timed. */
	const struct time_point *point; /* the last one that was passed */
	s64 start, end;			/* its instructions, and the next one's */
	u64 ticks;
	double span, steps; /* the distance between the two */
};

/* Prepares to interpolate from @point. */
void progress_set_point(struct progress *progress, const struct time_point *point);
/* The slow part of the next function. Returns the timestamp. */
u64 progress_pass_points(struct progress *progress, s64 instructions);

/* Advances a timed thread to the end of the event's first @instructions, as time_between() does. */
static inline void progress_pass_time(struct progress *progress, s64 instructions)
{
	u64 ticks;

	if (likely(instructions < progress->end))
		ticks = progress->ticks +
			(s64)(progress->span * (double)(instructions - progress->start) /
			      progress->steps);
	else
		ticks = progress_pass_points(progress, instructions);
	progress->thread->now = max(progress->thread->now, stacks_time(progress->stacks, ticks));
}

static inline enum step step_of(const struct block *block, bool taken)
{
	static const u8 steps[][2] = {
		[INSN_JUMP] = { STEP_JUMP, STEP_INDIRECT_JUMP },
		[INSN_CALL] = { STEP_CALL, STEP_CALL },
		[INSN_RETURN] = { STEP_RETURN, STEP_RETURN },
		[INSN_EXCEPTION_RETURN] = { STEP_EXCEPTION_RETURN, STEP_EXCEPTION_RETURN },
	};
	/* A conditional jump matters only if it leaves the function, which its target shows. */
	bool plain = block->conditional & !block->indirect & (block->kind == INSN_JUMP);

	return steps[block->kind][block->indirect] & -(taken & block->branch & !plain);
}

/* Follows the thread's step into @run, and then through it. The step that leaves it is kept. */
void run_follow(struct progress *progress, struct block_run run);

#endif
