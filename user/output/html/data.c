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
#define THREADS_MAX 50
#define ROWS_MAX 60000

enum {
	SLICE_CUT = 1,
	SLICE_MIXED = 2
};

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
		bool listed = !i || calls->list.at[i]->total >= least;

		data->numbers[i] = listed ? (s64)data->listed.count : NOT_LISTED;
		if (listed)
			vec_push(&data->listed, calls->list.at[i]);
	}
}

static json_t *duration_to_json(const struct page_data *data, const struct stack_function *function)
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
		{ "start", json_count(function->slowest.start - data->origin) },
		{ "thread", json_count(function->slowest.thread->index) });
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

static json_t *lane_to_json(const struct page_data *data, const struct overview_lane *lane)
{
	const struct stack_thread *thread = lane->thread;
	records_t slices = { 0 };
	json_t *gaps;
	char name[THREAD_LABEL_MAX];

	vec_for_each(each, &lane->boxes)
		records_add(&slices, page_number(data, each->function->whole),
			    each->start - data->origin, each->end - each->start, each->level,
			    each->calls, each->cut * SLICE_CUT | each->mixed * SLICE_MIXED);
	gaps = JSON_ARRAY(gap, &lane->gaps,
			  JSON_OBJECT({ "at", json_count(gap->time - data->origin) },
				      { "reason", json_text(gap_text(gap->reason)->name) }));
	return JSON_OBJECT({ "id", json_count(thread->index) }, { "tid", json_id(thread->key.tid) },
			   { "name", json_text(stack_thread_label(thread, name)) },
			   { "instructions", json_count(thread->instructions) },
			   { "slices", records_to_json(&slices) }, { "gaps", gaps });
}

static int busiest_first(const void *left, const void *right)
{
	const struct overview_lane *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(b->thread->instructions, a->thread->instructions) ?: compare(a, b);
}

/* Also sets the origin of time. */
static void add_threads(struct page_data *data, const struct overview *overview, json_t *all)
{
	VEC(const struct overview_lane *) lanes = { 0 };
	json_t *array = json_array();
	u64 end = 0;

	vec_for_each(lane, &overview->lanes) {
		u64 first;

		if (!lane->thread)
			continue;
		first = lane->thread->first;
		data->origin = lanes.count ? min(data->origin, first) : first;
		end = max(end, lane->thread->now);
		vec_push(&lanes, lane);
	}
	vec_sort(&lanes, busiest_first);
	for (size_t i = 0; i < min(lanes.count, THREADS_MAX); i++)
		json_array_append_new(array, lane_to_json(data, lanes.at[i]));
	JSON_EXTEND(all, { "threads", array }, { "thread_count", json_count(lanes.count) },
		    { "span", json_count(end - data->origin) },
		    { "gaps_max", json_count(OVERVIEW_GAPS_MAX) },
		    { "resolution", json_count(overview->resolution) });
	vec_free(&lanes);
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
		{ "event", event ? json_text(event->name) : NULL },
		{ "samples", event ? json_count(event->total.count) : NULL },
		{ "chains", json_boolean(results->profile.samples.has_chains) },
		{ "gaps", losses_to_json(&results->losses) });
}

json_t *page_to_json(const struct results *results, const struct overview *overview,
		     struct llvm *llvm)
{
	struct page_data data = { &results->stacks.calls, llvm, .rows_left = ROWS_MAX };
	json_t *all = summary_to_json(results);

	name_table_init(&data.images);
	choose_functions(&data);
	add_threads(&data, overview, all);
	add_functions(&data, all);
	add_tree(&data, all);
	json_object_set_new(all, "arcs", arcs_to_json(&data));
	name_table_free(&data.images);
	vec_free(&data.listed);
	free(data.numbers);
	return all;
}
#endif
