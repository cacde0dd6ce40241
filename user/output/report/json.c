// SPDX-License-Identifier: MIT
#include "output/report/report.h"

#if HAVE_JANSSON
#include "output/json.h"
#include "output/losses.h"
#include "output/operations.h"

#define CACHE_LINES_LISTED 1000

static json_t *name_to_json(const struct function *function)
{
	return JSON_OBJECT({ "name", json_text(function_name(function)) },
			   { "image", json_text(function->binary->image->name) },
			   { "address", json_address(function->address) });
}

/* The other end of an arc, or a node of the tree. */
static json_t *cost_to_json(const struct calls *calls, const struct stack_function *function,
			    u64 total, u64 count)
{
	return JSON_EXTEND(
		name_to_json(function->flat),
		{ calls->sampled ? "total_period" : "total_instructions", json_count(total) },
		{ calls->sampled ? "total_samples" : "calls", json_count(count) });
}

static json_t *arcs_to_json(const struct calls *calls, const struct stack_function *function,
			    bool callers)
{
	struct arc_slice arcs = calls_arcs(calls, function, callers);

	return JSON_ARRAY(
		arc, &arcs,
		cost_to_json(calls, arc_end(*arc, callers), (*arc)->total, (*arc)->calls));
}

static json_t *slowest_to_json(const struct report *report, const struct stack_function *function)
{
	const struct slowest_call *call = &function->slowest;
	const struct function *caller = call->caller ? call->caller->flat : NULL;

	return JSON_OBJECT({ "start", json_count(calls_trace_time(report->calls, call->start)) },
			   { "tid", json_id(report_slowest_tid(report, function)) },
			   { "end", json_count(calls_trace_time(report->calls, call->end)) },
			   { "end_tid", json_id(call->thread->key.tid) },
			   { "caller", json_text(caller ? function_name(caller) : NULL) },
			   { "tree", breakdown_to_json(report_slowest(report, function)) },
			   { "time", time_split_to_json(report_slowest(report, function)) });
}

static json_t *duration_to_json(const struct report *report, const struct stack_function *function)
{
	const struct durations *durations = &function->durations;
	struct median median = durations_median(durations);

	if (!durations->count)
		return json_null();
	return JSON_OBJECT({ "calls", json_count(durations->count) },
			   { "min", json_count(durations->least) },
			   { "median", json_count(median_value(median)) },
			   { "median_error", json_count(median.high - median_value(median)) },
			   { "max", json_count(durations->greatest) },
			   { "partial", json_boolean(stack_function_has_untimed_calls(function)) },
			   { "slowest", slowest_to_json(report, function) });
}

static json_t *untimed_to_json(const struct stack_function *function)
{
	u32 reasons = stack_function_untimed(function);
	json_t *names = reasons ? json_array() : NULL;

	for (int reason = 0; reason < UNTIMED_COUNT; reason++)
		if (reasons & BIT(reason))
			json_array_append_new(names, json_text(untimed_text(reason)->name));
	return names;
}

static json_t *with_stacks(json_t *object, const struct report *report,
			   const struct stack_function *function)
{
	const struct calls *calls = report->calls;

	return JSON_EXTEND(
		object, { "total_instructions", json_count_if(!calls->sampled, function->total) },
		{ "total_samples", json_count_if(calls->sampled, function->outer_calls) },
		{ "total_period", json_count_if(calls->sampled, function->total) },
		{ "duration", calls->sampled ? NULL : duration_to_json(report, function) },
		{ "untimed", calls->sampled ? NULL : untimed_to_json(function) },
		{ "callers", arcs_to_json(calls, function, true) },
		{ "callees", arcs_to_json(calls, function, false) });
}

static json_t *function_to_json(const struct report *report, const struct function *function)
{
	const struct functions *functions = &report->results->functions;
	bool traced = functions->traced, sampled = functions->sampled;
	json_t *object = JSON_EXTEND(
		name_to_json(function), { "inferred", json_boolean(!function->symbol) },
		{ "instructions", json_count_if(traced, function->instructions) },
		{ "cycles", json_count_if(report_has_cycles(report), function->cycles) },
		{ "calls", json_count_if(traced, function->calls) },
		{ "samples", json_count_if(sampled, function->samples.count) },
		{ "period", json_count_if(sampled, function->samples.period) });

	if (functions->operations)
		JSON_EXTEND(object,
			    { "operations",
			      operations_to_json(function_operations(functions, function)) });
	return report->calls ?
		       with_stacks(object, report, report_stack_function(report, function)) :
		       object;
}

static void write_tree(struct json_stream *stream, const struct report *report)
{
	const struct calls *calls = report->calls;
	struct outline outline = report_outline(report);

	json_stream_next(stream, "tree");
	vec_for_each(row, &outline.rows)
		json_stream_add(
			stream,
			JSON_EXTEND(cost_to_json(calls, row->function, row->total, row->calls),
				    { calls->sampled ? "period" : "instructions",
				      json_count(row->self) },
				    { "recursive_calls",
				      json_count_if(!calls->sampled, row->recursive) },
				    { "depth", json_count(row->depth) }));
	vec_free(&outline.rows);
}

static json_t *events_to_json(const struct samples *samples)
{
	return JSON_ARRAY(event, &samples->events,
			  JSON_OBJECT({ "name", json_text(event->name) },
				      { "samples", json_count(event->total.count) },
				      { "period", json_count(event->total.period) },
				      { "branch_records", json_count_if(event->branch_records,
									event->branch_records) }));
}

static json_t *summary_to_json(const struct report *report)
{
	const struct functions *functions = &report->results->functions;
	const struct sampled_event *event = functions->sampled;
	const struct calls *calls = report->calls;
	const struct operations *operations = functions->operations;
	const char *backend = report->results->pass.input->backend;
	const struct trace_clock *clock = &report->results->pass.input->clock;
	bool timed = calls && !calls->sampled;

	return JSON_OBJECT(
		{ "version", json_integer(JSON_FORMAT_VERSION) },
		{ "instructions", json_count_if(functions->traced, functions->instructions) },
		{ "cycles", json_count_if(functions->cycles, functions->cycles) },
		{ "samples", event ? json_count(event->total.count) : NULL },
		{ "period", event ? json_count(event->total.period) : NULL },
		{ "event", event ? json_text(event->name) : NULL },
		{ "events", event ? events_to_json(&report->results->profile.samples) : NULL },
		{ "operations", operations ? operations_to_json(operations->total) : NULL },
		{ "cache_lines", operations ? cache_lines_to_json(cache_lines_hottest(
						      &operations->lines, CACHE_LINES_LISTED)) :
					      NULL },
		{ "duration_unit", timed ? json_text(time_unit_name(calls->unit)) : NULL },
		{ "time_error_ns", json_count_if(clock->error, clock->error) },
		{ "rate_error", clock->error ? json_real(clock->rate_error) : NULL },
		{ "abridged", calls ? json_boolean(calls->tree.abridged) : NULL },
		{ "backend", backend ? json_text(backend) : NULL },
		{ "trigger",
		  report->crash ? crash_to_json(report->crash, report->slow_call) : NULL },
		{ "groups", report_groups_to_json(report) },
		{ "interrupts", report_interrupts_to_json(report) },
		{ "gaps", losses_to_json(&report->results->losses) });
}

void report_write_json(FILE *out, const struct report *report)
{
	struct json_stream stream = { .out = out };

	json_stream_open(&stream, summary_to_json(report), "functions");
	vec_for_each(function, &report->rows)
		json_stream_add(&stream, function_to_json(report, *function));
	if (report->view == VIEW_TREE)
		write_tree(&stream, report);
	json_stream_close(&stream);
}
#endif
