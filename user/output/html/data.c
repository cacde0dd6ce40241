// SPDX-License-Identifier: MIT
#include "base/types.h"

#if HAVE_JANSSON
#include "base/text.h"
#include "output/html/data.h"
#include "output/html/records.h"
#include "output/losses.h"

#define FUNCTIONS_MAX 20000
#define NODES_MAX 40000
#define DEPTH_MAX 300
#define ROWS_MAX 60000

typedef VEC(u64) costs_t;

/* Returns the lowest threshold that keeps at most @wanted of @costs. Frees @costs. */
static u64 least_kept(costs_t *costs, size_t wanted)
{
	u64 least;

	vec_sort(costs, u64_order);
	least = costs->count > wanted ? costs->at[costs->count - 1 - wanted] + 1 : 0;
	vec_free(costs);
	return least;
}

static void choose_functions(struct page_data *data)
{
	const struct calls *calls = data->calls;
	costs_t totals = { 0 };
	u64 least;

	vec_for_each(function, &calls->list)
		vec_push(&totals, (*function)->total);
	least = least_kept(&totals, FUNCTIONS_MAX);
	data->numbers = xcalloc(calls->list.count, sizeof(*data->numbers));
	for (size_t i = 0; i < calls->list.count; i++) {
		const struct stack_function *function = calls->list.at[i];
		bool listed = !i || function->total >= least ||
			      page_stack_is_in(data, function->image, function->flat->start,
					       function->flat->end);

		data->numbers[i] = listed ? (s64)data->listed.count : NOT_LISTED;
		if (listed)
			vec_push(&data->listed, function);
	}
}

static json_t *duration_to_json(struct page_data *data, const struct stack_function *function)
{
	const struct durations *durations = &function->durations;
	struct median median = durations_median(durations);

	if (!durations->count)
		return NULL;
	return JSON_OBJECT(
		{ "min", json_count(durations->least) },
		{ "median", json_count(median_value(median)) },
		{ "approximate", median.low != median.high ? json_true() : NULL },
		{ "max", json_count(durations->greatest) },
		{ "partial", stack_function_has_untimed_calls(function) ? json_true() : NULL },
		{ "slowest", page_slowest(data, function) });
}

/* Images are numbered in the order of their hottest functions. */
static size_t image_number(struct page_data *data, json_t *images, const struct image *image)
{
	size_t number = name_table_get(&data->images, image->name)->number - 1;

	if (number == json_array_size(images))
		json_array_append_new(images, json_text(image->name));
	return number;
}

static json_t *function_to_json(struct page_data *data, const struct stack_function *function,
				json_t *images)
{
	const struct function *flat = function->flat;
	const struct calls *calls = data->calls;

	return JSON_OBJECT({ "name", json_take_text(stack_function_title(function)) },
			   { "image", json_count(image_number(data, images, function->image)) },
			   { "address", json_address(flat->address) },
			   { "self", json_count(stack_function_self(calls, function)) },
			   { "total", json_count(function->total) },
			   { "calls", json_count(flat->calls) },
			   { "samples", calls->sampled ? json_count(flat->samples.count) : NULL },
			   { "duration", duration_to_json(data, function) },
			   { "code", page_code(data, flat) });
}

static void add_functions(struct page_data *data, json_t *all)
{
	json_t *images = json_array();
	json_t *functions =
		JSON_ARRAY(function, &data->listed, function_to_json(data, *function, images));

	JSON_EXTEND(all, { "functions", functions }, { "images", images },
		    { "function_count", json_count(data->calls->list.count) },
		    { "code_cut", json_boolean(!data->rows_left) });
}

static json_t *arcs_to_json(const struct page_data *data)
{
	records_t records = { 0 };

	vec_for_each(arc, &data->calls->by_caller) {
		s64 caller = page_number(data, (*arc)->caller);
		s64 callee = page_number(data, (*arc)->callee);

		if (caller != NOT_LISTED && callee != NOT_LISTED)
			records_add(&records, caller, callee, (*arc)->total, (*arc)->calls);
	}
	return records_to_json(&records);
}

static u64 least_node(const struct call_tree *tree)
{
	struct call_walk walk = CALL_WALK(tree);
	costs_t totals = { 0 };

	while (call_walk_next(&walk, walk.depth < DEPTH_MAX))
		if (!walk.leaving && walk.node->total)
			vec_push(&totals, walk.node->total);
	return least_kept(&totals, NODES_MAX) ?: 1;
}

static void add_tree(const struct page_data *data, json_t *all)
{
	const struct call_tree *tree = &data->calls->tree;
	struct call_walk walk = CALL_WALK(tree);
	records_t records = { 0 };
	bool cut = tree->abridged;
	u64 least = least_node(tree);

	for (bool shown = true; call_walk_next(&walk, shown);) {
		const struct call_node *node = walk.node;
		s64 number = page_number(data, node->function);

		shown = node->total >= least && number != NOT_LISTED && walk.depth <= DEPTH_MAX;
		cut |= node->total >= least && !shown;
		if (shown && !walk.leaving)
			records_add(&records, walk.depth, number, node->total, node->self,
				    node->calls);
	}
	JSON_EXTEND(all, { "tree", records_to_json(&records) }, { "tree_least", json_count(least) },
		    { "tree_cut", json_boolean(cut) });
}

static json_t *summary_to_json(const struct results *results)
{
	const struct calls *calls = &results->stacks.calls;
	const struct sampled_event *event = calls->sampled ? calls->functions->sampled : NULL;

	return JSON_OBJECT(
		{ "version", json_text(VERSION) },
		{ "input", json_take_text(text_clean(xstrdup(results->pass.input->path))) },
		{ "total", json_count(calls->tree.root.total) },
		{ "cycles", json_count(results->profile.cycles) },
		{ "unit", json_text(time_unit_name(calls->unit)) },
		{ "clock_error", json_count(results->pass.input->clock.error) },
		{ "partial", json_boolean(selection_narrows(&results->pass.selection)) },
		{ "event", event ? json_text(event->name) : NULL },
		{ "samples", event ? json_count(event->total.count) : NULL },
		{ "chains", json_boolean(results->profile.samples.has_chains) },
		{ "gaps", losses_to_json(&results->losses) });
}

json_t *page_to_json(const struct results *results, const struct page_sources *sources,
		     struct llvm *llvm)
{
	struct page_data data = { sources, &results->stacks.calls, llvm, .rows_left = ROWS_MAX };
	json_t *all = summary_to_json(results);

	name_table_init(&data.images);
	choose_functions(&data);
	page_choose_threads(&data);
	add_functions(&data, all);
	page_add_threads(&data, all);
	add_tree(&data, all);
	JSON_EXTEND(all, { "arcs", arcs_to_json(&data) }, { "trigger", page_trigger(&data) });
	name_table_free(&data.images);
	vec_free(&data.listed);
	vec_free(&data.lanes);
	free(data.numbers);
	return all;
}
#endif
