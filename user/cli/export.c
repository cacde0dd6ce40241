// SPDX-License-Identifier: MIT
#include "output/export/export.h"

#include <errno.h>

#include "cli/commands.h"
#include "cli/overwrite.h"
#include "cli/reader.h"
#include "output/file.h"

enum {
	OPTION_FORMAT = OPTION_OWN,
	OPTION_BINARY,
	OPTION_MIN_DURATION,
};

static const struct option options[] = {
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "binary", required_argument, NULL, OPTION_BINARY },
	{ "min-duration", required_argument, NULL, OPTION_MIN_DURATION },
	{ "output", required_argument, NULL, 'o' },
	READER_OPTIONS,
};

struct export_request {
	struct export_job job;
	struct reader reader;
	const char *binary; /* --binary, or NULL */
	char **inputs;	    /* ends with NULL, which as the first stands for the default capture */
};

/* What a format takes, beyond one INPUT and any -o. */
#define MERGES BIT(0)	   /* any number of inputs */
#define BY_BINARY BIT(1)   /* --binary */
#define NEEDS_PLACE BIT(2) /* it writes several files, so not to standard output */
#define RAW BIT(3)	   /* it holds the trace undecoded */

static const struct export_choice {
	const char *name;
	export_fn *write;
	unsigned int flags;
	const struct feedback_format *feedback;
} formats[] = {
	{ "blocks", blocks_export, 0, NULL },
	{ "html", html_export, 0, NULL },
	{ "timeline", timeline_export, 0, NULL },
	{ "perf", perf_export, NEEDS_PLACE | RAW, NULL },
	{ "snapshot", snapshot_export, NEEDS_PLACE | RAW, NULL },
	{ "folded", folded_export, MERGES, NULL },
	{ "callgrind", callgrind_export, MERGES, NULL },
	{ "lcov", lcov_export, MERGES | BY_BINARY, NULL },
	{ "autofdo", feedback_export, MERGES | BY_BINARY, &autofdo_format },
	{ "autofdo-0.19", feedback_export, MERGES | BY_BINARY, &autofdo_0_19_format },
	{ "autofdo-0.20", feedback_export, MERGES | BY_BINARY, &autofdo_0_20_format },
	{ "llvm-profgen", feedback_export, MERGES | BY_BINARY, &profgen_format },
	{ "bolt", feedback_export, MERGES | BY_BINARY, &bolt_format },
};

static void check_usage(const struct export_choice *format, const struct export_request *request)
{
	if (!request->job.path)
		cli_usage("export needs -o PATH, or -o - for standard output");
	if (format->flags & NEEDS_PLACE && !strcmp(request->job.path, "-"))
		cli_usage("--format %s writes several files, so -o must name a path", format->name);
	if (!(format->flags & MERGES) && request->inputs[0] && request->inputs[1])
		cli_usage("--format %s takes only one INPUT", format->name);
	if (!(format->flags & BY_BINARY) && request->binary)
		cli_usage("--format %s takes no --binary", format->name);
	if (request->job.min_duration.given && format->write != timeline_export)
		cli_usage("--min-duration goes with --format timeline");
	if (format->flags & RAW && selection_needs_decoding(&request->reader.selection))
		cli_usage(
			"--format %s holds the trace's own bytes, which only --cpu can choose from",
			format->name);
}

/* FILE@ADDRESS is known by its FILE, though that may have an @ of its own. */
static int check_image(const char *output, const char *image, struct error *err)
{
	const char *at = strrchr(image, '@');
	char *file = allocated(strndup(image, at ? (size_t)(at - image) : strlen(image)));
	int ret = overwrite_check(output, image, err) ?: overwrite_check(output, file, err);

	free(file);
	return ret;
}

static int check_output(const struct export_request *request, struct error *err)
{
	const struct reader *reader = &request->reader;
	const char *output = request->job.path;
	int ret = overwrite_check(output, request->binary, err) ?:
			  overwrite_check(output, reader->input_options.vmlinux, err);

	for (char **input = request->inputs; *input; input++)
		ret = ret ?: overwrite_check_input(output, *input, err);
	vec_for_each(image, &reader->input_options.images)
		ret = ret ?: check_image(output, *image, err);
	vec_for_each(debug, &reader->search.debug)
		ret = ret ?: overwrite_check(output, *debug, err);
	return ret;
}

static int each_input(struct export_job *job, int (*add)(void *context, struct error *err),
		      void *context, struct error *err)
{
	struct export_request *request = container_of(job, struct export_request, job);
	bool several = request->inputs[0] && request->inputs[1], decoded = false;
	char **path = request->inputs;

	do {
		int ret = reader_open(&request->reader, *path, err) ?: add(context, err);

		if (!several || (ret < 0 && !(request->reader.input && err->code == ENOENT)))
			return ret;
		decoded |= ret > 0;
		if (ret < 0)
			notify(cli_notice, "warning: %s: %s", *path, err->text);
		if (!ret)
			notify(cli_notice, "warning: nothing was decoded from %s", *path);
		reader_leave(&request->reader);
	} while (*++path);
	return decoded ? 1 : fail(err, "nothing was decoded from any INPUT");
}

static int run_format(const struct export_choice *format, struct export_request *request,
		      struct error *err)
{
	if (!(format->flags & MERGES) && reader_open(&request->reader, request->inputs[0], err))
		return -1;
	return format->write(&request->job, err);
}

/* A file is kept only if it has something in it. */
static int write_output(const struct export_choice *format, struct export_request *request,
			struct error *err)
{
	struct output_file file;
	int ret;

	/* A file is also a place to find DWARF. */
	if (binary_choice_init(&request->job.choice, request->binary))
		vec_push(&request->reader.search.debug, request->binary);
	if (format->flags & NEEDS_PLACE)
		return run_format(format, request, err);
	if (output_file_open(&file, request->job.path, err))
		return -1;
	request->job.out = file.stream;
	ret = run_format(format, request, err);
	if (ret > 0)
		return output_file_close(&file, err) ?: 1;
	output_file_abandon(&file);
	return ret;
}

int export_main(int argc, char **argv)
{
	struct export_request request = { .job = { .notice = cli_notice,
						   .results = &request.reader.results,
						   .each_input = each_input } };
	const struct export_choice *format = NULL;
	struct error err;
	int option, ret;

	while ((option = reader_option(&request.reader, argc, argv, "o:", options)) != -1) {
		if (option == OPTION_FORMAT)
			format = &formats[option_choice("--format", CHOICES(formats))];
		else if (option == OPTION_BINARY)
			request.binary = optarg;
		else if (option == 'o')
			request.job.path = option_output();
		else if (!*optarg || !typed_time_parse(&request.job.min_duration, optarg))
			cli_usage(
				"--min-duration takes a number in the trace's unit, or a time such as 50us, not %s",
				optarg);
	}
	request.inputs = argv + optind;
	if (!format)
		cli_usage("export needs --format and one of %s",
			  choice_list(CHOICES(formats), "").text);
	check_usage(format, &request);
	request.job.feedback = format->feedback;
	ret = check_output(&request, &err) ?: write_output(format, &request, &err);
	request.reader.earlier_gaps |= request.job.inexact;
	return reader_finish(&request.reader, min(ret, 0), ret > 0, &err);
}
