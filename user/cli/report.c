// SPDX-License-Identifier: MIT
#include "output/report.h"

#include "analysis/crash.h"
#include "cli/commands.h"
#include "cli/stack_reader.h"

#define LEAST_SHARE 0.5

enum {
	OPTION_JSON = OPTION_OWN,
	OPTION_FLAT,
	OPTION_TREE,
	OPTION_DURATIONS,
	OPTION_FUNCTION,
	OPTION_SORT,
	OPTION_MIN_SHARE,
	OPTION_UNTIMED,
};

static const struct option options[] = {
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "flat", no_argument, NULL, OPTION_FLAT },
	{ "tree", no_argument, NULL, OPTION_TREE },
	{ "durations", no_argument, NULL, OPTION_DURATIONS },
	{ "function", required_argument, NULL, OPTION_FUNCTION },
	{ "sort", required_argument, NULL, OPTION_SORT },
	{ "min-share", required_argument, NULL, OPTION_MIN_SHARE },
	{ "no-time", no_argument, NULL, OPTION_UNTIMED },
	READER_OPTIONS,
};

typedef u64 sort_key_fn(const struct routine *routine);

struct request {
	struct reader reader;
	struct stack_reader source;
	struct report report;
	struct crash crash;
	VEC(const char *) chosen;
	sort_key_fn *key; /* NULL leaves the functions by their own cost */
	bool json, flat, untimed;
};

static u64 total_of(const struct routine *routine)
{
	return routine->total;
}

static u64 calls_of(const struct routine *routine)
{
	return routine->function->calls;
}

static u64 slowest_of(const struct routine *routine)
{
	return routine->durations.greatest;
}

static sort_key_fn *take_key(void)
{
	static const struct {
		const char *name;
		sort_key_fn *key;
	} keys[] = { { "self", NULL },
		     { "total", total_of },
		     { "calls", calls_of },
		     { "max", slowest_of } };

	return keys[option_choice("--sort", CHOICES(keys))].key;
}

static double parse_share(const char *text)
{
	char *end;
	double share = strtod(text, &end);

	if (end == text || end[*end == '%'] || !(share >= 0 && share <= 100))
		cli_usage("--min-share takes a percentage, such as 0.1, not %s", text);
	return share;
}

static void choose_view(struct report *report, enum report_view view)
{
	if (report->view && report->view != view)
		cli_usage("choose one of --tree, --durations and --function");
	report->view = view;
}

static void take_option(struct request *request, int option)
{
	request->json |= option == OPTION_JSON && option_json();
	request->flat |= option == OPTION_FLAT;
	request->untimed |= option == OPTION_UNTIMED;
	switch (option) {
	case OPTION_TREE:
		choose_view(&request->report, VIEW_TREE);
		break;
	case OPTION_DURATIONS:
		choose_view(&request->report, VIEW_DURATIONS);
		break;
	case OPTION_FUNCTION:
		choose_view(&request->report, VIEW_CHOSEN);
		vec_push(&request->chosen, optarg);
		break;
	case OPTION_SORT:
		request->key = take_key();
		break;
	case OPTION_MIN_SHARE:
		request->report.least_share = parse_share(optarg);
		break;
	}
}

/* The search reorders the list that it is given, and finds functions that never ran. */
static int add_chosen(struct request *request, const char *name, struct error *err)
{
	struct functions found = request->source.functions;
	struct routines *routines = &request->source.stacks.calls.routines;
	size_t before = request->report.rows.count;
	int ret;

	memset(&found.list, 0, sizeof(found.list));
	vec_for_each(function, &request->source.functions.list)
		vec_push(&found.list, *function);
	ret = functions_select(&found, name, err);
	vec_for_each(function, &found.list) {
		const struct routine *routine = routines_get(routines, function->binary->image,
							     function->start, function->runtime);

		if (routine->function)
			vec_push(&request->report.rows, routine->function);
	}
	vec_free(&found.list);
	if (!ret && request->report.rows.count == before)
		return fail(err, "%s was not seen to run: `tracetool report` lists what was", name);
	return ret;
}

static int row_order(const void *left, const void *right, void *context)
{
	const struct function *a = *(void *const *)left, *b = *(void *const *)right;
	const struct request *request = context;
	u64 a_key = request->key(report_routine(&request->report, a));
	u64 b_key = request->key(report_routine(&request->report, b));

	return compare(b_key, a_key) ?: compare(a, b);
}

static int choose_rows(struct request *request, struct error *err)
{
	struct report *report = &request->report;

	if (!report->functions->list.count)
		return 0;
	vec_for_each(name, &request->chosen)
		if (add_chosen(request, *name, err))
			return -1;
	if (!request->chosen.count) {
		vec_for_each(function, &report->functions->list)
			vec_push(&report->rows, function);
	}
	if (request->key)
		qsort_r(report->rows.at, report->rows.count, sizeof(*report->rows.at), row_order,
			request);
	return 0;
}

static int choose_calls(struct request *request, struct error *err)
{
	const struct calls *calls = &request->source.stacks.calls;
	bool unchained = calls->sampled && !request->reader.profile.samples.has_chains;

	if (calls->sampled && request->report.view == VIEW_DURATIONS)
		return fail(err,
			    "samples have no durations: record a trace, with `tracetool capture`");
	if (unchained && (request->report.view || request->key))
		return fail(err, "these samples have no call chains: record them with -g");
	request->report.calls = request->flat || unchained ? NULL : calls;
	return 0;
}

static int read_input(struct request *request, struct error *err)
{
	struct reader *reader = &request->reader;
	const struct trigger *trigger = &reader->input->trigger;

	if (!trigger->kind || request->flat)
		return stack_reader_read(&request->source, err);
	crash_init(&request->crash, reader->input, &request->source.stacks);
	if (trigger_has_place(trigger)) {
		reader->profile.observe = crash_add;
		reader->profile.context = &request->crash;
	}
	if (stack_reader_read(&request->source, err))
		return -1;
	crash_finish(&request->crash);
	request->report.crash = &request->crash;
	return 0;
}

static int write_report(struct request *request, struct error *err)
{
	struct reader *reader = &request->reader;
	struct report *report = &request->report;

	reader->profile.no_returns = true;
	request->source.flat = request->flat;
	request->source.stacks.untimed = request->untimed;
	if (read_input(request, err))
		return -1;
	report->functions = &request->source.functions;
	report->samples = &reader->profile.samples;
	report->losses = &reader->losses;
	report->backend = reader->input->backend;
	report->cycles = reader->profile.cycles;
	if (choose_calls(request, err) || choose_rows(request, err))
		return -1;
	if (HAVE_JANSSON && request->json)
		report_write_json(stdout, report);
	else
		report_write_text(stdout, report);
	reader->losses_shown = !request->json;
	return 0;
}

static int report(struct request *request, const char *path, struct error *err)
{
	int ret = stack_reader_open(&request->source, &request->reader, path, err) ?:
			  write_report(request, err);

	crash_free(&request->crash);
	stack_reader_free(&request->source);
	return ret;
}

int report_main(int argc, char **argv)
{
	struct request request = { .report.least_share = LEAST_SHARE };
	struct error err;
	int option, ret;

	while ((option = reader_option(&request.reader, argc, argv, "", options)) != -1)
		take_option(&request, option);
	if (argc - optind > 1)
		cli_usage("report takes one INPUT");
	if (request.flat && (request.report.view || request.key))
		cli_usage("--flat has no call stacks, so it takes no other view or order");
	ret = report(&request, argv[optind], &err);
	vec_free(&request.report.rows);
	vec_free(&request.chosen);
	return reader_finish(&request.reader, ret, reader_has_profile(&request.reader), &err);
}
