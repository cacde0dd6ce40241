// SPDX-License-Identifier: MIT
#include "base/figures.h"
#include "output/diff/diff.h"

#define THREADS_SHOWN 10

static void add_inputs(string_list *limits, const struct diff *diff)
{
	for (int run = 0; run < RUNS; run++) {
		const struct results *results = diff->results[run];

		if (results->losses.count)
			vec_push(limits,
				 xasprintf("%c has " COUNT_FORMAT
					   ", and what ran there is not counted.",
					   'A' + run, COUNT_OF(results->losses.count, "gap")));
		if (results->pass.input->trigger.overwritten)
			vec_push(
				limits,
				xasprintf(
					"%c is a flight recording that lacks the start of its run.",
					'A' + run));
	}
	if (diff->unshared[0])
		vec_push(
			limits,
			xasprintf(
				"Paths are not compared, because A's %s and B's %s are different builds.",
				diff->unshared[0]->name, diff->unshared[1]->name));
	else if (diff->thread_counts[0] != diff->thread_counts[1])
		vec_push(
			limits,
			xasprintf(
				"A has " COUNT_FORMAT
				" and B has %zu, so only the first %zu to be created are compared.",
				COUNT_OF(diff->thread_counts[0], "thread"), diff->thread_counts[1],
				diff->threads.count));
}

/* Returns NULL if nothing limits it. */
static char *describe_end(const struct thread_comparison *thread)
{
	const char *gap = gap_text(thread->gap_reason)->name;

	if (thread->end == COMPARED_NOTHING)
		return xstrdup("begin in different places: choose what to compare with --within");
	if (thread->end == COMPARED_UNTIL_GAP)
		return xasprintf("are compared only up to a gap (%s), after " COUNT_FORMAT " of A",
				 gap, COUNT_OF(thread->position[0], "instruction"));
	if (thread->end == COMPARED_UNTIL_LIMIT)
		return xasprintf("part so often that only the first " COUNT_FORMAT
				 " of A are compared",
				 COUNT_OF(thread->position[0], "instruction"));
	return thread->has_gap ?
		       xasprintf("may also have parted in a gap (%s) that both have", gap) :
		       NULL;
}

string_list diff_limits(const struct diff *diff)
{
	string_list limits = { 0 };
	size_t count = 0;

	add_inputs(&limits, diff);
	vec_for_each(thread, &diff->threads) {
		char *end __free(memory) = describe_end(thread);

		if (!end || count++ >= THREADS_SHOWN)
			continue;
		vec_push(&limits, diff->threads.count == 1 ?
					  xasprintf("The paths %s.", end) :
					  xasprintf("The paths of threads %d and %d %s.",
						    thread->threads[0]->key.tid,
						    thread->threads[1]->key.tid, end));
	}
	if (count > THREADS_SHOWN)
		vec_push(&limits, xasprintf("The comparison of %zu more threads is limited too.",
					    count - THREADS_SHOWN));
	return limits;
}
