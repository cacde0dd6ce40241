// SPDX-License-Identifier: MIT
#include "output/report/report.h"

#include "output/columns.h"
#include "base/figures.h"

/* Deeper nodes are not indented further, and show their depth as a number. */
#define INDENT_MAX 64
/* On a narrow screen, indentation leaves this much for a name. */
#define NAME_ROOM 24

struct tree_table {
	const struct calls *calls;
	struct outline outline;
};

struct arc_table {
	const struct calls *calls;
	struct arc_slice arcs;
	bool callers;
};

const char *report_unit_words(enum time_unit unit)
{
	static const char *const words[] = { [UNIT_INSTRUCTIONS] = "instructions",
					     [UNIT_NANOSECONDS] = "nanoseconds",
					     [UNIT_TICKS] = "timestamp ticks" };

	return words[unit];
}

static const char *median_mark(struct median median)
{
	return median.low == median.high ? "" : "~";
}

static const char *maximum_mark(const struct stack_function *function)
{
	return stack_function_has_untimed_calls(function) ? "+" : "";
}

void cell_function(struct columns *columns, size_t depth, const struct stack_function *function)
{
	size_t deepest = min(max(columns_room(columns) - NAME_ROOM, 0) / 2, INDENT_MAX);
	char *title __free(memory) = stack_function_title(function);

	if (depth <= deepest)
		cell_last(columns, "%*s%s", 2 * (int)depth, "", title);
	else
		cell_last(columns, "%*s[%zu] %s", 2 * (int)deepest, "", depth, title);
}

static void add_duration(struct columns *columns, const struct report *report,
			 const struct stack_function *function)
{
	struct median median = durations_median(&function->durations);
	s32 tid = report_slowest_tid(report, function);
	char start[TIME_TEXT_MAX];

	cell_count(columns, function->flat->calls);
	cell_count(columns, function->durations.least);
	cell(columns, "%s%" PRIu64, median_mark(median), median_value(median));
	cell(columns, "%" PRIu64 "%s", function->durations.greatest, maximum_mark(function));
	cell(columns, "%s", calls_time_text(report->calls, function->slowest.start, start));
	if (tid == NO_TID)
		cell(columns, "-");
	else
		cell_count(columns, tid);
	cell_function(columns, 0, function);
}

static void add_durations(struct columns *columns, const void *context)
{
	static const struct {
		const char *text;
		int rank;
	} heading[] = { { "Calls", 0 },	  { "Minimum", 1 },    { "Median", 0 },
			{ "Maximum", 0 }, { "Slowest at", 3 }, { "TID", 2 } };
	const struct report *report = context;

	for (size_t i = 0; i < ARRAY_SIZE(heading); i++) {
		columns_spare(columns, heading[i].rank);
		cell(columns, "%s", heading[i].text);
	}
	cell_last(columns, "Function");
	vec_for_each(function, &report->rows)
		if (report_stack_function(report, *function)->durations.count)
			add_duration(columns, report, report_stack_function(report, *function));
}

static void write_untimed(FILE *out, const char *prefix, const struct stack_function *function)
{
	for (int reason = 0; reason < UNTIMED_COUNT; reason++)
		if (stack_function_untimed(function) & BIT(reason))
			fprintf(out, "%s a call %s.\n", prefix, untimed_text(reason)->cause);
}

/* With a filter, these are the functions that the user asked for. */
static void write_missing_durations(FILE *out, const struct report *report)
{
	vec_for_each(flat, &report->rows) {
		const struct stack_function *function = report_stack_function(report, *flat);
		char *prefix;

		if (function->durations.count)
			continue;
		prefix = xasprintf("%s has no duration:", function_name(*flat));
		write_untimed(out, prefix, function);
		free(prefix);
	}
}

static void write_filter_note(FILE *out, const struct calls *calls, const char *indent)
{
	if (calls->filtered && calls->unit == UNIT_INSTRUCTIONS)
		fprintf(out, "%sInstructions outside the filter are not counted.\n", indent);
	else if (calls->filtered)
		fprintf(out,
			"%sWith a filter, a call is timed to its last timestamp, which can be a few hundred cycles early.\n"
			"%sA shorter call may show as 0: --no-time counts its instructions.\n",
			indent, indent);
}

void report_write_durations(FILE *out, const struct report *report)
{
	fprintf(out,
		"Durations are in %s, of the calls that were traced whole. ~ marks an approximate median.\n"
		"+ marks a maximum that leaves out calls that were not traced whole, which may have taken longer.\n",
		report_unit_words(report->calls->unit));
	write_filter_note(out, report->calls, "");
	fputc('\n', out);
	columns_write(out, add_durations, report);
	if (report->calls->filtered)
		write_missing_durations(out, report);
}

static void add_cost_heading(struct columns *columns, const struct calls *calls)
{
	cell(columns, "Total");
	if (!calls->sampled)
		cell(columns, "Instructions");
	cell(columns, calls->sampled ? "Samples" : "Calls");
}

static void cell_count_or_dash(struct columns *columns, u64 count)
{
	if (count)
		cell_count(columns, count);
	else
		cell(columns, "-");
}

static void add_cost(struct columns *columns, const struct calls *calls, u64 total, u64 count)
{
	cell_share(columns, total, calls->tree.root.total);
	if (!calls->sampled)
		cell_count(columns, total);
	cell_count_or_dash(columns, count);
}

static void add_nodes(struct columns *columns, const void *context)
{
	const struct tree_table *table = context;
	const struct calls *calls = table->calls;
	bool has_recursive = table->outline.folded && !calls->sampled;

	add_cost_heading(columns, calls);
	if (has_recursive) {
		columns_spare(columns, 1);
		cell(columns, "Recursive");
	}
	cell(columns, "Self");
	cell_last(columns, "Function");
	vec_for_each(row, &table->outline.rows) {
		add_cost(columns, calls, row->total, row->calls);
		if (has_recursive)
			cell_count_or_dash(columns, row->recursive);
		cell_share(columns, row->self, calls->tree.root.total);
		cell_function(columns, row->depth, row->function);
	}
}

void report_write_tree(FILE *out, const struct report *report)
{
	struct tree_table table = { report->calls, report_outline(report) };

	if (report->tree.least_share > 0)
		fprintf(out, "Calls that cost less than %g%% are not shown: see --min-share.\n",
			report->tree.least_share);
	if (table.outline.folded)
		fputs("A recursive call, with its callees, counts in its function's outermost call: see --unfolded.\n",
		      out);
	if (report->calls->tree.abridged)
		fputs("There were too many call paths to keep, so the cheapest count only in their callers.\n",
		      out);
	fputc('\n', out);
	columns_write(out, add_nodes, &table);
	vec_free(&table.outline.rows);
}

static void add_arcs(struct columns *columns, const void *context)
{
	const struct arc_table *table = context;

	add_cost_heading(columns, table->calls);
	cell_last(columns, table->callers ? "Caller" : "Callee");
	vec_for_each(arc, &table->arcs) {
		add_cost(columns, table->calls, (*arc)->total, (*arc)->calls);
		cell_function(columns, 0, arc_end(*arc, table->callers));
	}
}

static void write_arcs(FILE *out, const struct calls *calls, const struct stack_function *function,
		       bool callers)
{
	struct arc_table table = { calls, calls_arcs(calls, function, callers), callers };

	fputc('\n', out);
	if (table.arcs.count)
		columns_write(out, add_arcs, &table);
	else
		fprintf(out, "No %s was seen.\n", callers ? "caller" : "callee");
}

static void write_slowest(FILE *out, const struct report *report,
			  const struct stack_function *function)
{
	const struct slowest_call *call = &function->slowest;
	const struct calls *calls = report->calls;
	s32 first_tid = report_slowest_tid(report, function);
	char start[TIME_TEXT_MAX], end[TIME_TEXT_MAX];
	char *caller = call->caller ? stack_function_title(call->caller) : NULL;

	fprintf(out, "Slowest   %s%s", calls->unit == UNIT_INSTRUCTIONS ? "instructions " : "",
		calls_time_text(calls, call->start, start));
	if (first_tid != call->thread->key.tid && first_tid != NO_TID)
		fprintf(out, " in thread %d", first_tid);
	fprintf(out, " to %s%s", calls_time_text(calls, call->end, end),
		calls->unit == UNIT_NANOSECONDS ? " s" : "");
	if (call->thread->key.tid != NO_TID)
		fprintf(out, " in thread %d", call->thread->key.tid);
	if (call->thread->thread)
		fprintf(out, " (%s)", call->thread->thread->name);
	if (caller)
		fprintf(out, ", called by %s", caller);
	fputc('\n', out);
	free(caller);
}

static void write_duration(FILE *out, const struct report *report,
			   const struct stack_function *function)
{
	const struct calls *calls = report->calls;
	const struct durations *durations = &function->durations;
	struct median median = durations_median(durations);

	fprintf(out, "Calls     %" PRIu64 ", of which %" PRIu64 " traced whole\n",
		function->flat->calls, durations->count);
	write_untimed(out, "Untimed  ", function);
	if (!durations->count)
		return;
	fprintf(out,
		"Duration  minimum %" PRIu64 ", median %s%" PRIu64 ", maximum %" PRIu64 "%s %s\n",
		durations->least, median_mark(median), median_value(median), durations->greatest,
		maximum_mark(function), report_unit_words(calls->unit));
	if (stack_function_has_untimed_calls(function))
		fputs("          This leaves out calls that were not traced whole, which may have taken longer.\n",
		      out);
	write_filter_note(out, calls, "          ");
	write_slowest(out, report, function);
}

static void write_cost(FILE *out, const struct calls *calls, const char *label, u64 cost,
		       u64 samples)
{
	fprintf(out, "%-8s  " COUNT_FORMAT " (%.2f%%)\n", label,
		COUNT_OF(calls->sampled ? samples : cost,
			 calls->sampled ? "sample" : "instruction"),
		percent(cost, calls->tree.root.total));
}

static void write_breakdown(FILE *out, const struct report *report,
			    const struct stack_function *function)
{
	const struct breakdown *slowest = report_slowest(report, function);

	if (!slowest)
		return;
	fputs("\nWhat the slowest call spent:\n", out);
	breakdown_write_text(out, slowest, report->calls->unit);
	fputs("\nAll calls together:", out);
}

void report_write_chosen(FILE *out, const struct report *report)
{
	const struct calls *calls = report->calls;

	vec_for_each(flat, &report->rows) {
		const struct stack_function *function = report_stack_function(report, *flat);

		fprintf(out, "\n%s in %s\n", function_name(*flat), function->image->name);
		write_cost(out, calls, "Self", stack_function_self(calls, function),
			   (*flat)->samples.count);
		write_cost(out, calls, "Total", function->total, function->outer_calls);
		if (!calls->sampled)
			write_duration(out, report, function);
		write_breakdown(out, report, function);
		write_arcs(out, calls, function, true);
		write_arcs(out, calls, function, false);
	}
}
