// SPDX-License-Identifier: MIT
#include "analysis/diff/diff.h"

#include "base/merge.h"

typedef VEC(const struct thread_history *) thread_list;

int diff_read(struct diff *diff, int run, struct results *results, struct error *err)
{
	struct history *history = &diff->histories[run];

	diff->steps = diff->steps ?: step_table_new();
	diff->results[run] = results;
	if (history_attach(history, diff->steps, run, &results->pass, err) ||
	    results_read(results, RESULTS_FUNCTIONS, err))
		return -1;
	history_finish(history);
	if (!results->functions.traced)
		return fail(err, "%s has only samples, and diff needs exact counts: use `capture`",
			    results->pass.input->path);
	vec_for_each(function, &results->functions.list) {
		struct function_change change = {
			.name = function_title(function, function->binary->image->name)
		};

		change.instructions[run] = function->instructions;
		change.calls[run] = function->calls;
		vec_push(&diff->functions, change);
	}
	return 0;
}

static int name_order(const void *left, const void *right)
{
	const struct function_change *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static void add_up(struct function_change *sum, const struct function_change *change)
{
	for (int run = 0; run < RUNS; run++) {
		sum->instructions[run] += change->instructions[run];
		sum->calls[run] += change->calls[run];
	}
	free(change->name);
}

static u64 distance(const u64 pair[RUNS])
{
	return max(pair[0], pair[1]) - min(pair[0], pair[1]);
}

static int greatest_change_first(const void *left, const void *right)
{
	const struct function_change *a = left, *b = right;

	return compare(distance(b->instructions), distance(a->instructions)) ?: name_order(a, b);
}

static void compare_functions(struct diff *diff)
{
	size_t kept = 0;

	vec_sort(&diff->functions, name_order);
	vec_merge_sorted(&diff->functions, name_order, add_up);
	vec_for_each(change, &diff->functions) {
		if (distance(change->instructions) || distance(change->calls))
			diff->functions.at[kept++] = *change;
		else
			free(change->name);
	}
	diff->functions.count = kept;
	vec_sort(&diff->functions, greatest_change_first);
}

static bool is_library(const struct image *image)
{
	return strstr(basename(image->name), ".so");
}

/* Each run may well reach a library that the other does not. A program may have been renamed. */
static bool are_builds_of_one(const struct image *a, const struct image *b)
{
	return !strcmp(basename(a->name), basename(b->name)) || (!is_library(a) && !is_library(b));
}

static bool are_different_builds(struct diff *diff)
{
	VEC(const struct image *) only[RUNS] = { 0 };
	const struct build *build;

	table_for_each(build, &diff->steps->builds)
		for (int run = 0; run < RUNS; run++)
			if (!build->images[!run] && !build->images[run]->generated &&
			    *build->images[run]->name != '[')
				vec_push(&only[run], build->images[run]);
	vec_for_each(a, &only[0])
		vec_for_each(b, &only[1])
			if (!diff->unshared[0] && are_builds_of_one(*a, *b))
				memcpy(diff->unshared, (const struct image *[]){ *a, *b },
				       sizeof(diff->unshared));
	vec_free(&only[0]);
	vec_free(&only[1]);
	return diff->unshared[0];
}

static int creation_order(const void *left, const void *right)
{
	const struct thread_history *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->key.birth, b->key.birth)     ?:
		       compare(a->key.tid, b->key.tid) ?:
							 compare(a->key.source, b->key.source);
}

static thread_list list_threads(const struct history *history)
{
	const struct thread_history *thread;
	thread_list threads = { 0 };

	table_for_each(thread, &history->threads)
		if (thread->has_steps)
			vec_push(&threads, thread);
	vec_sort(&threads, creation_order);
	return threads;
}

static void compare_paths(struct diff *diff)
{
	thread_list first __free(vec) = list_threads(&diff->histories[0]);
	thread_list second __free(vec) = list_threads(&diff->histories[1]);

	diff->thread_counts[0] = first.count;
	diff->thread_counts[1] = second.count;
	for (size_t i = 0; i < min(first.count, second.count); i++) {
		vec_push(&diff->threads,
			 (struct thread_comparison){ .threads = { first.at[i], second.at[i] } });
		compare_threads(vec_last(&diff->threads), diff->histories);
	}
}

int diff_compare(struct diff *diff, struct error *err)
{
	compare_functions(diff);
	if (!are_different_builds(diff))
		compare_paths(diff);
	for (int run = 0; run < RUNS; run++)
		if (*diff->histories[run].error.text)
			return fail(err, "%s", diff->histories[run].error.text);
	return 0;
}

bool diff_diverges(const struct diff *diff)
{
	vec_for_each(thread, &diff->threads)
		if (thread->count)
			return true;
	return false;
}

void diff_free(struct diff *diff)
{
	vec_for_each(change, &diff->functions)
		free(change->name);
	vec_free(&diff->functions);
	vec_release(&diff->threads, thread_comparison_free);
	for (int run = 0; run < RUNS; run++)
		history_free(&diff->histories[run]);
	if (diff->steps)
		step_table_free(diff->steps);
}
