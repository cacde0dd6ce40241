// SPDX-License-Identifier: MIT
#include "analysis/stacks/resumption.h"
#include "base/figures.h"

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

void within_skip(struct within *within, const struct stack_thread *thread, u64 instructions)
{
	u64 end = thread->instructions, start = end - instructions;
	size_t top = thread->frames.at->node->number;

	*vec_grow_to(&within->skipped_in, top) += instructions;
	if (within->skipped.count && vec_last(&within->skipped)->end == start)
		vec_last(&within->skipped)->end = end;
	else
		vec_push(&within->skipped, (struct skipped_span){ start, end });
}

void within_graft(struct stacks *stacks, const struct frame *caller, const struct call_node *tree)
{
	struct within *within = &stacks->within;
	const struct call_node *top;
	u64 skipped;

	if (tree->number >= within->skipped_in.count)
		return;
	skipped = within->skipped_in.at[tree->number];
	within->skipped_in.at[tree->number] = 0;
	if (!caller || !skipped)
		return;
	if (!caller->outside) {
		within->missed += skipped;
		return;
	}
	for (top = caller->node; top->parent != &stacks->calls.tree.open;)
		top = top->parent;
	*vec_grow_to(&within->skipped_in, (size_t)top->number) += skipped;
}

void within_end(struct stacks *stacks, notice_fn *notice)
{
	const struct within *within = &stacks->within;
	struct stack_thread *thread;

	table_for_each(thread, &stacks->threads)
		resumption_settle(&(struct move){ .stacks = stacks, .thread = thread });
	if (within->missed)
		notify(notice,
		       "--within leaves out " COUNT_FORMAT
		       " that ran before the trace showed %s to be on the stack",
		       COUNT_OF(within->missed, "instruction"), within->choice->function);
}

void within_free(struct within *within)
{
	vec_free(&within->skipped);
	vec_free(&within->skipped_in);
}
