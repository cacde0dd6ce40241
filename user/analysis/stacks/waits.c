// SPDX-License-Identifier: MIT
#include "analysis/stacks/stacks.h"

/* The input is read ahead of the trace by far fewer than this. */
#define WAITS_MAX 1000000

struct thread_waits {
	s32 tid;
	VEC(struct wait) queue;
	size_t taken;
};

void waits_add(struct waits *waits, const struct wait *wait)
{
	if (!waits->threads.entry_size)
		waits->threads = TABLE(struct thread_waits, tid);
	if (wait->lost || waits->count == WAITS_MAX) {
		waits->lost = true;
		return;
	}
	vec_push(&((struct thread_waits *)table_get(&waits->threads, &wait->tid))->queue, *wait);
	waits->count++;
}

/* Moves @wait to the stacks' clock, and cuts it to the period from @first to @last. */
static struct wait fit(struct wait wait, u64 first, u64 last, u64 held)
{
	u64 length = min(wait.end - wait.start, last - first);
	u64 runnable = min(wait.end - wait.woken, length);

	wait.start = min(max(wait.start - min(wait.start, held), first), last - length);
	wait.end = wait.start + length;
	wait.woken = wait.end - runnable;
	return wait;
}

/*
 * A wait belongs to the untraced period that has its middle. A calibrated clock may be off by more
 * than a short wait lasts, so one that does not fit this period is left for a later one.
 */
static void pass_thread_waits(struct stacks *stacks, const struct stack_thread *thread,
			      struct thread_waits *waits, u64 until)
{
	u64 held = stacks->calls.held, error = stacks->clock->error, end = until + held;
	u64 since = thread->now, start = calls_trace_time(&stacks->calls, since - 1);

	for (; waits->taken < waits->queue.count; waits->taken++, stacks->waits.count--) {
		const struct wait *next = &waits->queue.at[waits->taken];
		u64 length = next->end - next->start, middle = next->start + length / 2;
		bool fits = length - length / 4 <= end - start;
		struct wait wait;

		if (fits ? middle > end + error : middle + error > end)
			break;
		if (middle + error < start || !stack_thread_is_selected(stacks, thread))
			continue;
		wait = fit(*next, since, until, held);
		since = wait.end;
		if (wait.end > wait.start)
			stacks_tell(stacks, take_wait, thread, &wait);
	}
	if (waits->taken > waits->queue.count / 2) {
		vec_drop_first(&waits->queue, waits->taken);
		waits->taken = 0;
	}
}

void waits_pass(struct stacks *stacks, const struct stack_thread *thread, u64 until)
{
	struct thread_waits *waits =
		stacks->waits.count ? table_find(&stacks->waits.threads, &thread->key.tid) : NULL;

	if (stack_thread_is_selected(stacks, thread))
		stacks_tell(stacks, take_break, thread, until);
	if (!waits || stacks->calls.unit != UNIT_NANOSECONDS || stacks->clock->adrift)
		return;
	relay_wait(&stacks->slices);
	pass_thread_waits(stacks, thread, waits, until);
}

void waits_free(struct waits *waits)
{
	struct thread_waits *thread;

	table_for_each(thread, &waits->threads)
		vec_free(&thread->queue);
	table_clear(&waits->threads);
}
