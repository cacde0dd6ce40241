// SPDX-License-Identifier: MIT
#include "analysis/stacks/stacks.h"

void within_begin(struct stacks *stacks, const struct call_choice *choice)
{
	stacks->within.choice = choice;
	stacks->calls.stack_functions.watched = choice->function;
}

bool within_enter(struct within *within, const struct stack_thread *thread, u32 number, u64 start)
{
	const struct call_choice *choice = within->choice;
	bool counts = number && !thread->excluded;

	within->calls += counts;
	if (counts && within->take_call)
		within->take_call(within->context, (struct call_id){ thread->key, number }, start);
	if (choice->which == CALLS_ALL)
		return true;
	if (choice->found.number)
		return number == choice->found.number &&
		       thread_key_equal(thread->key, choice->found.thread);
	return counts && within->calls == choice->number;
}

void within_skip(struct within *within, u64 start, u64 end)
{
	if (within->skipped.count && vec_last(&within->skipped)->end == start)
		vec_last(&within->skipped)->end = end;
	else
		vec_push(&within->skipped, (struct skipped_span){ start, end });
}
