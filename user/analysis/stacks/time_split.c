// SPDX-License-Identifier: MIT
#include "analysis/stacks/time_split.h"

#include "analysis/stacks/frames.h"

enum time_use time_use_of_entry(const struct stack_thread *thread, enum time_use outer)
{
	const struct frame *frame = vec_last(&thread->frames);

	if (outer == TIME_INTERRUPTS || (frame->entry == ENTRY_EXCEPTION && thread->interrupted))
		return TIME_INTERRUPTS;
	return address_is_kernel(frame->low) ? TIME_KERNEL : TIME_USER;
}

void time_split_break(struct time_split *split, enum time_use use,
		      const struct stack_thread *thread, u64 until, bool filtered)
{
	if (thread->step == STEP_EXCEPTION && thread->interrupted)
		use = TIME_INTERRUPTS;
	else if (use == TIME_USER)
		use = filtered && thread->step != STEP_EXCEPTION ? TIME_FILTERED : TIME_KERNEL;
	time_split_advance(split, use, until);
	split->break_use = use;
}

static u64 length_of(const struct wait *wait)
{
	return wait->woken - wait->start;
}

/* A kernel trace goes on into the switch itself, which is the same for every sleep. */
static size_t count_blocking(const frames_t *frames)
{
	for (size_t count = frames->count; count && address_is_kernel(frames->at[count - 1].low);
	     count--) {
		const struct symbol *symbol = frames->at[count - 1].function->symbol;

		if (symbol && !strcmp(symbol_name(symbol), "__schedule"))
			return count;
	}
	return frames->count;
}

static void keep_sleep(struct time_split *split, const frames_t *frames, const struct wait *wait)
{
	size_t index = min(split->sleep_count++, SLEEPS_KEPT);
	struct sleep *sleep;

	for (; index && length_of(&split->sleeps[index - 1].wait) < length_of(wait); index--)
		if (index < SLEEPS_KEPT)
			split->sleeps[index] = split->sleeps[index - 1];
	if (index == SLEEPS_KEPT)
		return;
	sleep = &split->sleeps[index];
	sleep->wait = *wait;
	sleep->depth = count_blocking(frames);
	for (size_t i = 0; i < min(sleep->depth, SLEEP_FRAMES_MAX); i++)
		sleep->stack[i] = frames->at[sleep->depth - 1 - i].function;
}

void time_split_wait(struct time_split *split, const struct stack_thread *thread,
		     const struct wait *wait)
{
	split->spent[split->break_use] -= wait->end - wait->start;
	split->spent[TIME_ASLEEP] += length_of(wait);
	split->spent[TIME_RUNNABLE] += wait->end - wait->woken;
	if (length_of(wait))
		keep_sleep(split, &thread->frames, wait);
}
