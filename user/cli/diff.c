// SPDX-License-Identifier: MIT
#include "output/diff/diff.h"

#include <errno.h>
#include <math.h>

#include "base/figures.h"
#include "cli/commands.h"
#include "cli/reader.h"
#include "cli/terminal.h"
#include "output/columns.h"

enum {
	OPTION_JSON = OPTION_OWN,
	OPTION_FAIL_ABOVE,
	OPTION_NO_PAGER,
};

static const struct option options[] = {
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "fail-above", required_argument, NULL, OPTION_FAIL_ABOVE },
	{ "no-pager", no_argument, NULL, OPTION_NO_PAGER },
	READER_OPTIONS,
};

struct diff_request {
	struct reader options; /* it opens nothing, and the others borrow what it holds */
	struct reader runs[RUNS], stacks;
	struct diff diff;
	double limit;
	bool json, no_pager;
};

static int read_run(struct diff_request *request, int run, const char *path, struct error *err)
{
	struct reader *reader = &request->runs[run];

	if (!path)
		return -1;
	if (reader_open(reader, path, err) || diff_read(&request->diff, run, &reader->results, err))
		return err->code == ENOENT && reader->input ?
			       fail_in(err, "%s", reader->input->path) :
			       -1;
	if (!reader->results.functions.instructions)
		return fail(err, "nothing was decoded from %s", reader->input->path);
	return 0;
}

static int compare_inputs(struct diff_request *request, char **paths, struct error *err)
{
	const char *first;

	request->runs[0] = request->runs[1] = request->options;
	first = reader_keep(&request->runs[0], paths[0], err);
	if (read_run(request, 0, first, err) || read_run(request, 1, paths[1], err) ||
	    diff_compare(&request->diff, err))
		return -1;
	if (!diff_diverges(&request->diff))
		return 0;
	request->stacks = request->options;
	request->stacks.again = true;
	return reader_open(&request->stacks, first, err) ?:
		       diff_find_stacks(&request->diff, &request->stacks.results, err);
}

static void write_text(FILE *out, void *diff)
{
	diff_write_text(out, diff);
}

static int write_diff(struct diff_request *request, struct error *err)
{
	u64 a = request->runs[0].results.functions.instructions;
	u64 b = request->runs[1].results.functions.instructions;

	columns_set_width(terminal_width());
	if (HAVE_JANSSON && request->json)
		diff_write_json(stdout, &request->diff);
	else if (request->no_pager || !terminal_page(write_text, &request->diff))
		write_text(stdout, &request->diff);
	fflush(stdout);
	if (b > a && 100.0 * (b - a) > request->limit * a)
		return fail(
			err,
			"B ran %.4g%% more instructions than A, which is above the limit of %g%%",
			percent(b - a, a), request->limit);
	return 0;
}

int diff_main(int argc, char **argv)
{
	struct diff_request request = { .limit = INFINITY };
	struct error err;
	int option, ret;

	while ((option = reader_option(&request.options, argc, argv, "", options)) != -1) {
		request.json |= option == OPTION_JSON && option_json();
		request.no_pager |= option == OPTION_NO_PAGER;
		if (option == OPTION_FAIL_ABOVE)
			request.limit = option_percent("--fail-above", INFINITY);
	}
	if (argc - optind != RUNS)
		cli_usage("diff takes two INPUTs");
	if (!strcmp(argv[optind], "-") && !strcmp(argv[optind + 1], "-"))
		cli_usage("only one INPUT can be standard input");
	ret = compare_inputs(&request, argv + optind, &err) ?: write_diff(&request, &err);
	diff_free(&request.diff);
	reader_close(&request.stacks);
	for (struct reader *reader = request.runs; reader < request.runs + RUNS; reader++) {
		if (reader->input)
			reader_leave(reader);
		request.options.earlier_gaps |= reader->earlier_gaps;
		free(reader->copy);
	}
	return reader_finish(&request.options, ret, true, &err);
}
