// SPDX-License-Identifier: MIT
#include "cli/export.h"

#include "cli/commands.h"
#include "cli/overwrite.h"
#include "output/export/blocks.h"
#include "output/file.h"

enum {
	OPTION_FORMAT = OPTION_OWN,
	OPTION_BINARY,
};

static const struct option options[] = {
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "binary", required_argument, NULL, OPTION_BINARY },
	{ "output", required_argument, NULL, 'o' },
	READER_OPTIONS,
};

int export_each_input(struct export_request *request,
		      int (*add)(void *context, const char *path, struct error *err), void *context,
		      struct error *err)
{
	bool several = request->inputs[0] && request->inputs[1];
	char **path = request->inputs;

	do {
		int ret = add(context, *path, err);

		if (ret < 0)
			return ret;
		request->decoded |= ret;
		if (!several)
			return 0;
		if (!ret)
			notify(cli_notice, "warning: nothing was decoded from %s", *path);
		reader_leave(&request->reader);
	} while (*++path);
	return request->decoded ? 0 : fail(err, "nothing was decoded from any INPUT");
}

static int export_blocks(struct export_request *request, struct error *err)
{
	struct profile *profile = &request->reader.profile;
	struct output_file file;

	profile->as_traced = true;
	if (reader_profile(&request->reader, request->inputs[0], err))
		return -1;
	request->decoded = profile->instructions;
	if (!request->decoded)
		return 0;
	if (output_file_open(&file, request->output, err))
		return -1;
	blocks_write(file.stream, profile);
	return output_file_close(&file, err);
}

/* What a format takes, beyond one INPUT and any -o. */
#define MERGES BIT(0)	   /* any number of inputs */
#define BY_BINARY BIT(1)   /* --binary */
#define NEEDS_PLACE BIT(2) /* it writes several files, so not to standard output */

static const struct format {
	const char *name;
	export_fn *write;
	unsigned int flags;
} formats[] = {
	{ "blocks", export_blocks, 0 },
	{ "html", export_html, 0 },
	{ "timeline", export_timeline, 0 },
	{ "perf", export_perf, NEEDS_PLACE },
	{ "snapshot", export_snapshot, NEEDS_PLACE },
	{ "folded", export_folded, MERGES },
	{ "callgrind", export_callgrind, MERGES },
	{ "lcov", export_lcov, MERGES | BY_BINARY },
	{ "autofdo", export_autofdo, MERGES | BY_BINARY },
	{ "autofdo-0.19", export_autofdo_0_19, MERGES | BY_BINARY },
	{ "autofdo-0.20", export_autofdo_0_20, MERGES | BY_BINARY },
	{ "llvm-profgen", export_profgen, MERGES | BY_BINARY },
	{ "bolt", export_bolt, MERGES | BY_BINARY },
};

static void check_usage(const struct format *format, const struct export_request *request)
{
	if (!format)
		cli_usage("export needs --format and one of %s",
			  choice_list(CHOICES(formats), "").text);
	if (!request->output)
		cli_usage("export needs -o PATH, or -o - for standard output");
	if (format->flags & NEEDS_PLACE && !strcmp(request->output, "-"))
		cli_usage("--format %s writes several files, so -o must name a path", format->name);
	if (!(format->flags & MERGES) && request->inputs[0] && request->inputs[1])
		cli_usage("--format %s takes only one INPUT", format->name);
	if (!(format->flags & BY_BINARY) && request->binary)
		cli_usage("--format %s takes no --binary", format->name);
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
	const char *output = request->output;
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

int export_main(int argc, char **argv)
{
	struct export_request request = { 0 };
	const struct format *format = NULL;
	struct error err;
	int option, ret;

	while ((option = reader_option(&request.reader, argc, argv, "o:", options)) != -1) {
		if (option == OPTION_FORMAT)
			format = &formats[option_choice("--format", CHOICES(formats))];
		else if (option == OPTION_BINARY)
			request.binary = optarg;
		else
			request.output = option_output();
	}
	request.inputs = argv + optind;
	check_usage(format, &request);
	ret = check_output(&request, &err) ?: format->write(&request, &err);
	return reader_finish(&request.reader, ret, request.decoded, &err);
}
