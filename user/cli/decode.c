// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "cli/commands.h"
#include "cli/reader.h"
#include "output/listing/listing.h"

enum {
	OPTION_FORMAT = OPTION_OWN,
	OPTION_FUNCTION,
	OPTION_DEPTH,
	OPTION_LAST,
	OPTION_LINE,
	OPTION_STACK,
};

static const struct option options[] = {
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "function", required_argument, NULL, OPTION_FUNCTION },
	{ "depth", required_argument, NULL, OPTION_DEPTH },
	{ "last", required_argument, NULL, OPTION_LAST },
	{ "line", required_argument, NULL, OPTION_LINE },
	{ "stack", no_argument, NULL, OPTION_STACK },
	READER_OPTIONS,
};

static const struct listing_format {
	const char *name;
	listing_fn *write;
} formats[] = {
	{ "branches", branches_write }, { "instructions", instructions_write },
	{ "calls", calls_write },	{ "ranges", ranges_write },
	{ "packets", packets_write },	{ "branch-stacks", branch_stacks_write },
};

static void take_option(struct listing_options *listing, int option)
{
	listing->stacks |= option == OPTION_STACK;
	if (option == OPTION_FUNCTION)
		vec_push(&listing->functions, optarg);
	else if (option == OPTION_DEPTH)
		listing->depth_max = option_number("--depth", 0, UINT32_MAX);
	else if (option == OPTION_LAST)
		listing->last = option_number("--last", 1, UINT32_MAX);
	else if (option == OPTION_LINE && !line_choice_parse(&listing->line, optarg))
		cli_usage("--line takes FILE:LINE, such as main.c:42, not %s", optarg);
}

static void check_usage(listing_fn *format, const struct listing_options *listing,
			const struct reader *reader)
{
	if (listing->depth_max != UINT64_MAX && format != calls_write)
		cli_usage("--depth goes with --format calls");
	if (listing->stacks && format == branch_stacks_write)
		cli_usage("--stack needs a trace, so it does not go with --format branch-stacks");
	if (format == packets_write &&
	    (listing->functions.count || listing->line.file || listing->stacks ||
	     selection_needs_decoding(&reader->selection)))
		cli_usage(
			"packets are listed before decoding, so they cannot be filtered, except by --cpu");
}

int decode_main(int argc, char **argv)
{
	struct reader reader = { .prints_while_reading = isatty(STDOUT_FILENO) };
	struct listing_options listing = { .depth_max = UINT64_MAX };
	listing_fn *format = NULL;
	struct error err;
	int option, ret;

	while ((option = reader_option(&reader, argc, argv, "", options)) != -1) {
		if (option == OPTION_FORMAT)
			format = formats[option_choice("--format", CHOICES(formats))].write;
		else
			take_option(&listing, option);
	}
	if (argc - optind > 1)
		cli_usage("decode takes one INPUT");
	/* Many lines have no taken branch. */
	format = format ?: listing.line.file ? instructions_write : branches_write;
	check_usage(format, &listing, &reader);
	reader.prints_while_reading &= !listing.last && format != calls_write;
	ret = reader_open(&reader, argv[optind], &err) ?:
		      listing_write(stdout, format, &reader.results, &listing, &err);
	vec_free(&listing.functions);
	free(listing.line.file);
	return reader_finish(&reader, min(ret, 0), ret > 0, &err);
}
