// SPDX-License-Identifier: MIT
#include "output/report/report.h"

#include "analysis/stacks/crash.h"
#include "cli/commands.h"
#include "cli/reader.h"
#include "cli/terminal.h"
#include "output/columns.h"

#define LEAST_SHARE 0.5

enum {
	OPTION_JSON = OPTION_OWN,
	OPTION_FLAT,
	OPTION_TREE,
	OPTION_UNFOLDED,
	OPTION_BY,
	OPTION_DURATIONS,
	OPTION_FUNCTION,
	OPTION_SORT,
	OPTION_MIN_SHARE,
	OPTION_UNTIMED,
	OPTION_NO_PAGER,
};

static const struct option options[] = {
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "flat", no_argument, NULL, OPTION_FLAT },
	{ "tree", no_argument, NULL, OPTION_TREE },
	{ "unfolded", no_argument, NULL, OPTION_UNFOLDED },
	{ "by", required_argument, NULL, OPTION_BY },
	{ "durations", no_argument, NULL, OPTION_DURATIONS },
	{ "function", required_argument, NULL, OPTION_FUNCTION },
	{ "sort", required_argument, NULL, OPTION_SORT },
	{ "min-share", required_argument, NULL, OPTION_MIN_SHARE },
	{ "no-time", no_argument, NULL, OPTION_UNTIMED },
	{ "no-pager", no_argument, NULL, OPTION_NO_PAGER },
	READER_OPTIONS,
};

struct report_request {
	struct reader reader;
	struct report report;
	struct crash crash;
	struct breakdowns breakdowns;
	struct groups groups;
	struct interrupts interrupts;
	enum grouping by;
	VEC(const char *) chosen;
	bool json, flat, sorted, no_pager;
};

static enum report_order take_order(void)
{
	static const char *const orders[] = { [ORDER_SELF] = "self",
					      [ORDER_TOTAL] = "total",
					      [ORDER_CALLS] = "calls",
					      [ORDER_MAX] = "max",
					      [ORDER_CYCLES] = "cycles" };

	return option_choice("--sort", CHOICES(orders));
}

static enum grouping take_grouping(void)
{
	static const char *const groupings[] = { "thread", "process", "cpu", "image" };

	return BY_THREAD + option_choice("--by", CHOICES(groupings));
}

static void choose_view(struct report *report, enum report_view view)
{
	if (report->view && report->view != view)
		cli_usage(
			"choose one of --tree, --durations, --function and --by; only --tree goes with --function");
	report->view = view;
}

static void take_option(struct report_request *request, int option)
{
	request->json |= option == OPTION_JSON && option_json();
	request->flat |= option == OPTION_FLAT;
	request->reader.untimed |= option == OPTION_UNTIMED;
	request->report.tree.unfolded |= option == OPTION_UNFOLDED;
	request->no_pager |= option == OPTION_NO_PAGER;
	switch (option) {
	case OPTION_TREE:
		choose_view(&request->report, VIEW_TREE);
		break;
	case OPTION_DURATIONS:
		choose_view(&request->report, VIEW_DURATIONS);
		break;
	case OPTION_FUNCTION:
		vec_push(&request->chosen, optarg);
		break;
	case OPTION_BY:
		choose_view(&request->report, VIEW_GROUPS);
		request->by = take_grouping();
		break;
	case OPTION_SORT:
		request->report.order = take_order();
		request->sorted = true;
		break;
	case OPTION_MIN_SHARE:
		request->report.tree.least_share = option_percent("--min-share", 100);
		break;
	}
}

static int choose_rows(struct report_request *request, struct error *err)
{
	struct report *report = &request->report;

	if (!report->results->functions.list.count)
		return 0;
	vec_for_each(name, &request->chosen)
		if (report_add_rows(report, *name, err))
			return -1;
	if (!request->chosen.count)
		report_add_rows(report, NULL, err);
	if (report->view == VIEW_DURATIONS && !request->sorted)
		report->order = ORDER_MAX;
	else if (report_has_cycles(report) && !request->sorted)
		report->order = ORDER_CYCLES;
	if (report->order == ORDER_CYCLES && !report_has_cycles(report))
		return fail(
			err,
			"--sort cycles needs cycle counts: record them with `capture --cycles`");
	report_sort_rows(report);
	return 0;
}

static bool needs_stacks(const struct report *report)
{
	return (report->view && report->view != VIEW_GROUPS) ||
	       (report->order && report->order != ORDER_CYCLES);
}

static int choose_calls(struct report_request *request, struct error *err)
{
	const struct calls *calls = &request->reader.results.stacks.calls;
	bool unchained = calls->sampled && !request->reader.results.profile.samples.has_chains;

	if (calls->sampled && request->report.view == VIEW_DURATIONS)
		return fail(err,
			    "samples have no durations: record a trace, with `tracetool capture`");
	if (unchained && needs_stacks(&request->report))
		return fail(err, "these samples have no call chains: " CHAINS_ADVICE);
	request->report.calls = request->flat || unchained ? NULL : calls;
	return 0;
}

static void omit_unwanted(struct stacks *stacks, const struct report *report)
{
	stacks->no_durations = report->order != ORDER_MAX && report->view != VIEW_DURATIONS &&
			       report->view != VIEW_CHOSEN;
	stacks->calls.tree.no_arcs = report->view == VIEW_TREE;
	if (report->view != VIEW_TREE && report->view != VIEW_CHOSEN)
		call_tree_make_flat(&stacks->calls.tree);
}

/* Giving each function its cycles takes longer, so other views do without. */
static bool shows_cycles(const struct report_request *request)
{
	return request->json || request->report.order == ORDER_CYCLES ||
	       request->report.view == VIEW_FUNCTIONS || request->report.view == VIEW_GROUPS;
}

static void watch_interrupts(struct report_request *request)
{
	if (request->by != BY_CPU || request->flat || !request->reader.input->has_trace)
		return;
	request->reader.results.stacks.no_durations = false;
	interrupts_watch(&request->interrupts, &request->reader.results.stacks);
	request->report.interrupts = &request->interrupts;
}

static int read_input(struct report_request *request, struct error *err)
{
	struct results *results = &request->reader.results;
	const struct trigger *trigger = &request->reader.input->trigger;
	bool triggered =
		trigger->kind && !request->flat && !selection_narrows(&results->pass.selection);

	if (!triggered && !request->json)
		omit_unwanted(&results->stacks, &request->report);
	breakdowns_init(&request->breakdowns);
	results->profile.places_cycles =
		shows_cycles(request) && input_counts_cycles(request->reader.input);
	groups_attach(&request->groups, request->by, &results->pass);
	watch_interrupts(request);
	vec_for_each(name, &request->chosen)
		if (request->report.view == VIEW_CHOSEN)
			breakdowns_watch(&request->breakdowns, &results->stacks, *name, 0);
	if (triggered)
		crash_attach(&request->crash, &results->pass, &results->stacks,
			     &request->breakdowns);
	if (results_read(results, request->flat ? RESULTS_FUNCTIONS : RESULTS_CALLS, err))
		return -1;
	groups_finish(&request->groups, &results->functions, &results->profile.samples);
	interrupts_finish(&request->interrupts);
	request->report.groups = request->by ? &request->groups : NULL;
	if (!triggered)
		return 0;
	crash_finish(&request->crash);
	request->report.crash = &request->crash;
	request->report.slow_call = crash_slow_call(&request->crash);
	return 0;
}

static void write_text(FILE *out, void *report)
{
	report_write_text(out, report);
}

static int write_report(struct report_request *request, struct error *err)
{
	struct reader *reader = &request->reader;
	struct report *report = &request->report;

	if (read_input(request, err))
		return -1;
	report->results = &reader->results;
	report->breakdowns = &request->breakdowns;
	if (choose_calls(request, err) || choose_rows(request, err))
		return -1;
	columns_set_width(terminal_width());
	if (HAVE_JANSSON && request->json)
		report_write_json(stdout, report);
	else if (request->no_pager || !terminal_page(write_text, report))
		write_text(stdout, report);
	reader->losses_shown = !request->json;
	return 0;
}

int report_main(int argc, char **argv)
{
	struct report_request request = { .report.tree.least_share = LEAST_SHARE };
	struct error err;
	int option, ret;

	while ((option = reader_option(&request.reader, argc, argv, "", options)) != -1)
		take_option(&request, option);
	if (argc - optind > 1)
		cli_usage("report takes one INPUT");
	request.report.tree_from_rows = request.chosen.count;
	if (request.chosen.count && request.report.view != VIEW_TREE)
		choose_view(&request.report, VIEW_CHOSEN);
	if (request.flat && needs_stacks(&request.report))
		cli_usage(
			"--flat has no call stacks, so it cannot be combined with a view or sort order that needs them");
	ret = reader_open(&request.reader, argv[optind], &err) ?: write_report(&request, &err);
	breakdowns_free(&request.breakdowns);
	groups_free(&request.groups);
	interrupts_free(&request.interrupts);
	crash_free(&request.crash);
	vec_free(&request.report.rows);
	vec_free(&request.chosen);
	return reader_finish(&request.reader, ret, results_have_profile(&request.reader.results),
			     &err);
}
