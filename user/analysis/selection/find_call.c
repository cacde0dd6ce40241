// SPDX-License-Identifier: MIT
/*
 * Which call is the last or the slowest is known only at the end. With timestamps, calls are
 * numbered by time, but the fast way of decoding lets each CPU run ahead of the others.
 */
#include "analysis/selection/find_call.h"

#include <errno.h>

#include "analysis/selection/inventory.h"
#include "base/heap.h"

struct started_call {
	u64 start, order;
	struct call_id id;
};

struct finder {
	struct results *results;
	struct call_choice *choice;
	VEC(struct started_call) waiting; /* a heap of those that another may yet precede */
	u64 numbered;
	struct started_call last;
	bool done;
};

static bool is_before(struct started_call a, struct started_call b)
{
	return a.start != b.start ? a.start < b.start : a.order < b.order;
}

static void take_call(void *context, struct call_id id, u64 start)
{
	struct finder *finder = context;
	const struct stacks *stacks = &finder->results->stacks;
	struct started_call call = { stacks->timed ? start : 0, stacks->within.calls, id };

	if (is_before(finder->last, call))
		finder->last = call;
	if (finder->choice->which == CALL_NUMBERED)
		heap_push(&finder->waiting, call, is_before);
}

static void number_calls(struct finder *finder, u64 until)
{
	while (!finder->done && finder->waiting.count && finder->waiting.at->start <= until) {
		struct started_call call = heap_pop(&finder->waiting, is_before);

		finder->done = ++finder->numbered == finder->choice->number;
		if (finder->done)
			finder->choice->found = call.id;
	}
}

static void take_ranges(void *context, const struct event *event)
{
	struct finder *finder = context;
	struct results *results = finder->results;

	if (finder->waiting.count)
		number_calls(finder, stacks_time(&results->stacks,
						 min(event_start_time(event),
						     decoder_waiting_time(results->pass.decoder))));
}

/* Several functions may have the name. */
static struct call_id slowest_of(const struct stacks *stacks)
{
	const struct stack_function *function, *best = NULL;

	table_for_each(function, &stacks->calls.stack_functions.table)
		if (function->watched && function->slowest.bound > (best ? best->slowest.bound : 0))
			best = function;
	if (!best)
		return (struct call_id){ 0 };
	return (struct call_id){ stacks_slowest_starter(stacks, best)->key, best->slowest_number };
}

int find_call(struct results *results, struct call_choice *choice, struct error *err)
{
	struct finder finder = { results, .choice = choice };
	struct stacks *stacks = &results->stacks;
	struct pass *pass = &results->pass;
	int ret;

	choice->found = (struct call_id){ 0 };
	if (choice->which == CALL_NUMBERED && !input_has_timestamps(pass->input))
		return 0;
	pass->selection.within = (struct call_choice){ .function = choice->function };
	pass->follows_stacks = true;
	pass->cancelled = &finder.done;
	stacks->untimed &= choice->which == CALL_SLOWEST;
	stacks->within.take_call = take_call;
	stacks->within.context = &finder;
	call_tree_make_flat(&stacks->calls.tree);
	pass_add(pass, (struct analysis){ RANGE_EVENTS, take_ranges, .context = &finder });
	ret = pass_run(pass, err);
	stacks_end(stacks);
	number_calls(&finder, UINT64_MAX);
	vec_free(&finder.waiting);
	if (choice->which == CALL_LAST)
		choice->found = finder.last.id;
	if (choice->which == CALL_SLOWEST)
		choice->found = slowest_of(stacks);
	/* The next reading says what is wrong with an input that has no trace. */
	if (ret || choice->found.number || !pass_saw_ranges(pass))
		return ret;
	pass->selection.within = *choice;
	explain_missing_call(&pass->selection, stacks->within.calls, err);
	err->code = ENOENT;
	return -1;
}
