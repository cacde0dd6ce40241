// SPDX-License-Identifier: MIT
#include "analysis/stacks/closeups.h"

#define FIRST_LIMIT 4096

static u64 length_of(const struct slice *slice)
{
	return slice->end - slice->start;
}

/* Whether @inner ran inside @outer, which is a later slice of the same thread. */
static bool is_inside(const struct slice *inner, const struct slice *outer)
{
	return inner->level > outer->level && inner->start >= outer->start;
}

static u64 oldest_recent(const struct closeups *closeups)
{
	return closeups->seen - min(closeups->seen, CLOSEUP_RECENT);
}

/*
 * Drops the shortest callee, and returns its length. Of equals it drops the last, so a callee never
 * outlasts its caller.
 */
static u64 drop_shortest(slices_t *callees)
{
	struct slice *shortest = callees->at;
	u64 length;

	vec_for_each(callee, callees)
		if (length_of(callee) <= length_of(shortest))
			shortest = callee;
	length = length_of(shortest);
	memmove(shortest, shortest + 1, (vec_last(callees) - shortest) * sizeof(*shortest));
	callees->count--;
	return length;
}

static void choose_callees(const struct closeups *closeups, struct closeup *closeup)
{
	const u64 oldest = oldest_recent(closeups);
	bool cut_short = oldest;
	u64 least = 0;

	closeup->callees.count = 0;
	for (u64 i = closeups->seen; i-- > oldest;) {
		const struct slice *slice = &closeups->recent[i % CLOSEUP_RECENT];

		if (slice->thread != closeup->slice.thread)
			continue;
		if (!is_inside(slice, &closeup->slice)) {
			cut_short = false;
			break;
		}
		if (length_of(slice) < least)
			continue;
		vec_push(&closeup->callees, *slice);
		if (closeup->callees.count > CLOSEUP_CALLEES_MAX)
			least = drop_shortest(&closeup->callees) + 1;
	}
	closeup->abridged = cut_short || least;
}

/* Returns the closeup of @slice, unless a slower call has replaced it. */
static struct closeup *current_closeup(const struct closeups *closeups, const struct slice *slice)
{
	struct closeup *closeup;

	if (!slice->slowest)
		return NULL;
	closeup = table_find(&closeups->slowest, &slice->function);
	if (closeup->slice.thread != slice->thread || closeup->slice.level != slice->level)
		return NULL;
	return closeup->slice.end == slice->end ? closeup : NULL;
}

/* Only the last kept call can lack a caller that an earlier one does not lack too. */
static bool is_next_caller(const struct kept_call *calls, size_t count, const struct slice *slice)
{
	return count && is_inside(&calls[count - 1].slice, slice);
}

static void drop_replaced(struct closeups *closeups)
{
	closeups->count = 0;
	vec_for_each(calls, &closeups->threads) {
		size_t kept = 0;

		vec_for_each(call, calls)
			if (is_next_caller(calls->at, kept, &call->slice) ||
			    current_closeup(closeups, &call->slice))
				calls->at[kept++] = *call;
		closeups->count += calls->count = kept;
	}
	closeups->limit = FIRST_LIMIT + 2 * closeups->count + closeups->threads.count;
}

static void keep(struct closeups *closeups, kept_calls_t *calls, const struct slice *slice)
{
	if (slice->slowest) {
		struct closeup *closeup = table_get(&closeups->slowest, &slice->function);

		closeup->slice = *slice;
		choose_callees(closeups, closeup);
	}
	vec_push(calls, (struct kept_call){ .slice = *slice });
	if (++closeups->count > closeups->limit)
		drop_replaced(closeups);
}

static void take_slices(void *context, const struct slice *slices, size_t count)
{
	struct closeups *closeups = context;
	const struct stack_thread *thread = slices->thread;
	kept_calls_t *calls = vec_grow_to(&closeups->threads, thread->index);

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		if (unlikely(slice->thread != thread)) {
			thread = slice->thread;
			calls = vec_grow_to(&closeups->threads, thread->index);
		}
		if (unlikely(slice->slowest || is_next_caller(calls->at, calls->count, slice)))
			keep(closeups, calls, slice);
		closeups->recent[closeups->seen++ % CLOSEUP_RECENT] = *slice;
	}
}

void closeups_begin(struct closeups *closeups, struct stacks *stacks)
{
	*closeups = (struct closeups){
		.slowest = TABLE(struct closeup, function),
		.limit = FIRST_LIMIT,
		.recent = xcalloc(CLOSEUP_RECENT, sizeof(*closeups->recent)),
	};
	stacks_listen(stacks, (struct stack_listener){ .take_slices = take_slices,
						       .context = closeups,
						       .patient = true });
}

static void link_calls(const struct closeups *closeups, kept_calls_t *calls)
{
	struct kept_call *caller = NULL;

	for (size_t i = calls->count; i--;) {
		struct kept_call *call = &calls->at[i];
		struct closeup *closeup = current_closeup(closeups, &call->slice);

		while (caller && !is_inside(&call->slice, &caller->slice))
			caller = caller->caller;
		call->caller = caller;
		call->depth = caller ? caller->depth + 1 : 0;
		if (closeup)
			closeup->call = call;
		caller = call;
	}
}

void closeups_finish(struct closeups *closeups)
{
	drop_replaced(closeups);
	vec_for_each(calls, &closeups->threads)
		link_calls(closeups, calls);
}

const struct closeup *closeup_of(const struct closeups *closeups,
				 const struct stack_function *function)
{
	const struct closeup *closeup = table_find(&closeups->slowest, &function);

	if (!closeup || closeup->slice.thread != function->slowest.thread)
		return NULL;
	return closeup->slice.end >= function->slowest.end ? closeup : NULL;
}

slices_t closeups_last(const struct closeups *closeups, const struct stack_thread *thread)
{
	slices_t slices = { 0 };

	for (u64 i = oldest_recent(closeups); i < closeups->seen; i++)
		if (closeups->recent[i % CLOSEUP_RECENT].thread == thread)
			vec_push(&slices, closeups->recent[i % CLOSEUP_RECENT]);
	return slices;
}

void closeups_free(struct closeups *closeups)
{
	struct closeup *closeup;

	table_for_each(closeup, &closeups->slowest)
		vec_free(&closeup->callees);
	table_clear(&closeups->slowest);
	vec_for_each(calls, &closeups->threads)
		vec_free(calls);
	vec_free(&closeups->threads);
	free(closeups->recent);
}
