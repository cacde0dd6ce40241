// SPDX-License-Identifier: MIT
#include "output/report/report.h"

#include "image/debug_file.h"
#include "output/columns.h"
#include "base/figures.h"
#include "output/losses.h"
#include "output/operations.h"

/* Warn if an image's unnamed functions have more than this percentage of the cost. */
#define UNNAMED_SHARE_MAX 10
#define CACHE_LINES_SHOWN 20

static void add_heading(struct columns *columns, const struct report *report)
{
	const struct functions *functions = &report->results->functions;

	if (report_has_cycles(report)) {
		cell(columns, "Share");
		columns_spare(columns, 4);
		cell(columns, "Cycles");
	}
	if (functions->traced) {
		cell(columns, "Self");
		columns_spare(columns, 3);
		cell(columns, "Instructions");
	}
	if (functions->sampled) {
		cell(columns, functions->traced ? "Sampled" : "Self");
		cell(columns, "Samples");
	}
	if (report->calls) {
		cell(columns, "Total");
		columns_spare(columns, 1);
		cell(columns, report->calls->sampled ? "Samples" : "Instructions");
	}
	if (functions->traced)
		cell(columns, "Calls");
	if (functions->operations)
		operations_add_titles(columns);
	columns_spare(columns, 2);
	cell_left(columns, "Image");
	cell_last(columns, "Function");
}

static void add_function(struct columns *columns, const struct report *report,
			 const struct function *flat)
{
	const struct functions *functions = &report->results->functions;
	char *title __free(memory) = NULL;

	if (report_has_cycles(report)) {
		cell_share(columns, flat->cycles, functions->cycles);
		cell_count(columns, flat->cycles);
	}
	if (functions->traced) {
		cell_share(columns, flat->instructions, functions->instructions);
		cell_count(columns, flat->instructions);
	}
	if (functions->sampled) {
		cell_share(columns, flat->samples.period, functions->sampled->total.period);
		cell_count(columns, flat->samples.count);
	}
	if (report->calls) {
		const struct stack_function *function = report_stack_function(report, flat);

		cell_share(columns, function->total, report->calls->tree.root.total);
		cell_count(columns,
			   report->calls->sampled ? function->outer_calls : function->total);
	}
	if (functions->traced)
		cell_count(columns, flat->calls);
	if (functions->operations)
		operations_add_cells(columns, function_operations(functions, flat));
	cell_left(columns, basename(flat->binary->image->name));
	/* Without its image, an address would not say which function this is. */
	if (columns_are_cut(columns))
		title = function_title(flat, flat->binary->image->name);
	cell_last(columns, "%s", title ?: function_name(flat));
}

static void add_functions(struct columns *columns, const void *context)
{
	const struct report *report = context;

	add_heading(columns, report);
	vec_for_each(function, &report->rows)
		add_function(columns, report, *function);
}

static void write_functions(FILE *out, const struct report *report)
{
	const struct operations *operations = report->results->functions.operations;

	if (operations)
		operations_write_summary(out, operations->total);
	fputc('\n', out);
	columns_write(out, add_functions, report);
	if (operations)
		cache_lines_write_text(out,
				       cache_lines_hottest(&operations->lines, CACHE_LINES_SHOWN));
}

static void write_other_events(FILE *out, const struct samples *samples)
{
	vec_for_each(event, &samples->events)
		if (event != samples->event && event->total.count)
			fprintf(out, "Not shown: " COUNT_FORMAT " of %s, which --event chooses\n",
				COUNT_OF(event->total.count, "sample"), event->name);
}

static void write_unnamed(FILE *out, const struct functions *functions)
{
	u64 *costs = xcalloc(functions->binaries.entries.count + 1, sizeof(*costs));
	const struct sampled_event *event = functions->traced ? NULL : functions->sampled;
	u64 whole = event ? event->total.period : functions->instructions;
	const struct binary *binary, *worst = NULL;

	vec_for_each(function, &functions->list)
		if (!symbol_has_name(function->symbol))
			costs[function->binary->index] +=
				event ? function->samples.period : function->instructions;
	table_for_each(binary, &functions->binaries)
		if (binary->layout.machine &&
		    (!worst || costs[binary->index] > costs[worst->index]))
			worst = binary;
	if (worst && percent(costs[worst->index], whole) > UNNAMED_SHARE_MAX)
		fprintf(out, "Functions of %s with no names cost %.0f%%: %s.\n",
			basename(worst->image->name), percent(costs[worst->index], whole),
			debug_file_advice(worst->image).text);
	free(costs);
}

static void write_clock(FILE *out, const struct report *report)
{
	const struct trace_clock *clock = &report->results->pass.input->clock;

	if (clock->error && report->calls && report->calls->unit == UNIT_NANOSECONDS)
		fprintf(out, CALIBRATION_FORMAT "\n", CALIBRATION_OF(clock));
}

static void write_summary(FILE *out, const struct report *report)
{
	const struct functions *functions = &report->results->functions;

	if (functions->traced)
		fprintf(out, COUNT_FORMAT, COUNT_OF(functions->instructions, "instruction"));
	if (functions->cycles)
		fprintf(out, " and " COUNT_FORMAT, COUNT_OF(functions->cycles, "cycle"));
	if (functions->sampled)
		fprintf(out, "%s" COUNT_FORMAT " of %s", functions->traced ? " and " : "",
			COUNT_OF(functions->sampled->total.count, "sample"),
			functions->sampled->name);
	fprintf(out, " in " COUNT_FORMAT, COUNT_OF(functions->list.count, "function"));
	if (report->results->losses.count)
		fprintf(out, "; " COUNT_FORMAT ", listed at the end\n",
			COUNT_OF(report->results->losses.count, "gap"));
	else
		fputs("; no gaps\n", out);
	write_clock(out, report);
	if (!functions->traced && functions->sampled && functions->sampled->branch_records)
		fprintf(out, "They have " COUNT_FORMAT ", which `annotate` shows\n",
			COUNT_OF(functions->sampled->branch_records, "branch record"));
	write_other_events(out, &report->results->profile.samples);
	write_unnamed(out, functions);
}

void report_write_text(FILE *out, const struct report *report)
{
	static void (*const views[])(FILE * out, const struct report *report) = {
		[VIEW_FUNCTIONS] = write_functions,  [VIEW_DURATIONS] = report_write_durations,
		[VIEW_TREE] = report_write_tree,     [VIEW_CHOSEN] = report_write_chosen,
		[VIEW_GROUPS] = report_write_groups,
	};

	if (report->crash && report->view == VIEW_FUNCTIONS)
		crash_write_text(out, report->crash, report->slow_call);
	write_summary(out, report);
	if (report->rows.count)
		views[report->view](out, report);
	if (report->results->losses.count) {
		fprintf(out, "\nGaps%s: what ran in these is not counted above%s.\n",
			selection_narrows(&report->results->pass.selection) ?
				", some of which may be outside the chosen part" :
				"",
			report->results->functions.sampled ? ", or has no name there" : "");
		losses_write_text(out, &report->results->losses);
	}
}
