// SPDX-License-Identifier: MIT
/* The data of the page's timeline: the threads' lanes, and the calls that are kept in detail. */
#include "base/types.h"

#if HAVE_JANSSON
#include "output/html/data.h"
#include "output/html/records.h"

#define THREADS_MAX 50
/* For all the slowest calls together. The hottest functions are served first. */
#define CALLERS_MAX 60000
#define CALLEES_MAX 60000

enum {
	SLICE_CUT = 1,
	SLICE_MIXED = 2
};

static u64 selected_instructions(const struct overview_lane *lane)
{
	return lane->thread->instructions - lane->thread->unselected;
}

/* The thread of the trigger comes first. */
static int busiest_first(const void *left, const void *right, void *context)
{
	const struct overview_lane *a = *(void *const *)left, *b = *(void *const *)right;
	const struct crash *crash = context;
	const struct stack_thread *first = crash ? crash->stack : NULL;

	return compare(b->thread == first, a->thread == first)			   ?:
		       compare(selected_instructions(b), selected_instructions(a)) ?:
										     compare(a, b);
}

/* With a selection, the slices do not cover all the time for which their threads ran. */
static void find_span(struct page_data *data)
{
	data->origin = data->lanes.count ? UINT64_MAX : 0;
	vec_for_each(lane, &data->lanes) {
		vec_for_each(box, &(*lane)->boxes) {
			data->origin = min(data->origin, box->start);
			data->end = max(data->end, box->end);
		}
	}
}

void page_choose_threads(struct page_data *data)
{
	const struct overview *overview = &data->sources->overview;

	vec_for_each(lane, &overview->lanes)
		if (lane->boxes.count)
			vec_push(&data->lanes, lane);
	if (data->lanes.count)
		qsort_r(data->lanes.at, data->lanes.count, sizeof(*data->lanes.at), busiest_first,
			(void *)page_crash(data));
	find_span(data);
	data->callers_left = CALLERS_MAX;
	data->callees_left = CALLEES_MAX;
}

static bool has_lane(const struct page_data *data, const struct stack_thread *thread)
{
	for (size_t i = 0; i < min(data->lanes.count, THREADS_MAX); i++)
		if (data->lanes.at[i]->thread == thread)
			return true;
	return false;
}

/* Lane.read() in page/lane.js reads these. */
static void add_box(const struct page_data *data, records_t *records, const struct box *box,
		    u64 origin)
{
	records_add(records, page_number(data, box->function->whole), box->start - origin,
		    box->end - box->start, box->level, box->calls,
		    box->cut * SLICE_CUT | box->mixed * SLICE_MIXED);
}

static void add_slice(const struct page_data *data, records_t *records, const struct slice *slice,
		      s64 level, u64 origin)
{
	struct box box = box_of(slice);

	box.level = level;
	add_box(data, records, &box, origin);
}

json_t *page_last_calls(const struct page_data *data, const struct stack_thread *thread)
{
	slices_t slices = closeups_last(&data->sources->closeups, thread);
	records_t records = { 0 };

	vec_for_each(slice, &slices)
		add_slice(data, &records, slice, slice->level, data->origin);
	vec_free(&slices);
	return records_to_json(&records);
}

/* The thread's lane already has the calls that took at least @drawn. */
static void show_with_callers(struct page_data *data, struct kept_call *call, u64 drawn)
{
	call->shown = true;
	while ((call = call->caller) && !call->shown && data->callers_left &&
	       call->slice.end - call->slice.start < drawn) {
		call->shown = true;
		data->callers_left--;
	}
}

static json_t *callees_to_json(struct page_data *data, const struct closeup *closeup, u64 origin)
{
	records_t records = { 0 };

	data->callees_left -= closeup->callees.count;
	for (size_t i = closeup->callees.count; i--;)
		add_slice(data, &records, &closeup->callees.at[i],
			  closeup->callees.at[i].level - closeup->slice.level, origin);
	return records_to_json(&records);
}

/* Threads count instructions apart, so a call that moved is shown by its last slice. */
static u64 slowest_start(const struct page_data *data, const struct stack_function *function,
			 const struct closeup *closeup)
{
	const struct slowest_call *call = &function->slowest;

	if (data->calls->unit != UNIT_INSTRUCTIONS ||
	    function->slowest_begun_on == call->thread->index)
		return call->start;
	return closeup ? closeup->slice.start : call->end;
}

json_t *page_slowest(struct page_data *data, const struct stack_function *function)
{
	const struct closeup *closeup = closeup_of(&data->sources->closeups, function);
	const struct slowest_call *call = &function->slowest;
	u64 drawn = has_lane(data, call->thread) ? data->sources->overview.resolution : UINT64_MAX;
	u64 start = slowest_start(data, function, closeup);
	json_t *object = JSON_OBJECT({ "thread", json_count(call->thread->index) },
				     { "start", json_integer((s64)(start - data->origin)) },
				     { "length", json_count(call->end - start) });

	if (!closeup)
		return object;
	show_with_callers(data, closeup->call, drawn);
	if (!drawn)
		return object;
	if (closeup->callees.count > data->callees_left)
		return JSON_EXTEND(object, { "abridged", json_true() });
	return JSON_EXTEND(object, { "callees", callees_to_json(data, closeup, start) },
			   { "abridged", closeup->abridged ? json_true() : NULL });
}

/* Their levels are depths. NULL if there are none. */
static json_t *closeups_to_json(const struct page_data *data, const struct stack_thread *thread)
{
	records_t records = { 0 };

	vec_for_each(call, &data->sources->closeups.threads.at[thread->index])
		if (call->shown)
			add_slice(data, &records, &call->slice, call->depth, data->origin);
	return records.count ? records_to_json(&records) : NULL;
}

static u64 on_axis(const struct page_data *data, u64 time)
{
	return min(max(time, data->origin), data->end) - data->origin;
}

static json_t *gap_to_json(const struct page_data *data, const struct overview_gap *gap)
{
	return JSON_OBJECT({ "at", json_count(on_axis(data, gap->time)) },
			   { "reason", json_text(gap_text(gap->reason)->name) });
}

static json_t *waits_to_json(const struct page_data *data, const struct overview_lane *lane)
{
	json_t *array = json_array();

	vec_for_each(wait, &lane->waits) {
		u64 at = on_axis(data, wait->start), length = on_axis(data, wait->end) - at;
		const char *kind = wait->runnable ? "runnable" : "sleep";

		if (length)
			json_array_append_new(array, JSON_OBJECT({ "at", json_count(at) },
								 { "length", json_count(length) },
								 { "kind", json_text(kind) }));
	}
	return array;
}

static json_t *thread_to_json(const struct overview_lane *lane, json_t *closeups)
{
	const struct stack_thread *thread = lane->thread;
	char name[THREAD_LABEL_MAX];

	return JSON_OBJECT({ "id", json_count(thread->index) }, { "tid", json_id(thread->key.tid) },
			   { "name", json_text(stack_thread_label(thread, name)) },
			   { "instructions", json_count(selected_instructions(lane)) },
			   { "closeups", closeups });
}

static json_t *with_lane(const struct page_data *data, const struct overview_lane *lane,
			 json_t *thread)
{
	records_t slices = { 0 };

	vec_for_each(box, &lane->boxes)
		add_box(data, &slices, box, data->origin);
	return JSON_EXTEND(thread, { "slices", records_to_json(&slices) },
			   { "gaps", JSON_ARRAY(gap, &lane->gaps, gap_to_json(data, gap)) },
			   { "waits", lane->waits.count ? waits_to_json(data, lane) : NULL });
}

void page_add_threads(const struct page_data *data, json_t *all)
{
	json_t *threads = json_array(), *others = json_array();
	char origin[TIME_TEXT_MAX];

	for (size_t i = 0; i < data->lanes.count; i++) {
		const struct overview_lane *lane = data->lanes.at[i];
		json_t *closeups = closeups_to_json(data, lane->thread);

		if (i < THREADS_MAX)
			json_array_append_new(
				threads, with_lane(data, lane, thread_to_json(lane, closeups)));
		else if (closeups)
			json_array_append_new(others, thread_to_json(lane, closeups));
	}
	JSON_EXTEND(all, { "threads", threads }, { "other_threads", others },
		    { "thread_count", json_count(data->lanes.count) },
		    { "origin", json_text(calls_time_text(data->calls, data->origin, origin)) },
		    { "span", json_count(data->end - data->origin) },
		    { "held", json_boolean(data->calls->held) },
		    { "gaps_max", json_count(OVERVIEW_GAPS_MAX) },
		    { "waits_max", json_count(OVERVIEW_WAITS_MAX) },
		    { "resolution", json_count(data->sources->overview.resolution) });
}
#endif
