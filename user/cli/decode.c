// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "cli/commands.h"
#include "cli/reader.h"
#include "output/listing/listing.h"

enum {
	OPTION_FORMAT = OPTION_OWN,
	OPTION_FUNCTION
};

static const struct option options[] = {
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "function", required_argument, NULL, OPTION_FUNCTION },
	READER_OPTIONS,
};

static const struct listing_format {
	const char *name;
	listing_fn *write;
} formats[] = {
	{ "branches", branches_write },
	{ "instructions", instructions_write },
	{ "ranges", ranges_write },
	{ "packets", packets_write },
};

int decode_main(int argc, char **argv)
{
	struct reader reader = { .prints_while_reading = isatty(STDOUT_FILENO) };
	const struct listing_format *format = formats;
	function_names functions = { 0 };
	struct error err;
	int option, ret;

	while ((option = reader_option(&reader, argc, argv, "", options)) != -1) {
		if (option == OPTION_FORMAT)
			format = &formats[option_choice("--format", CHOICES(formats))];
		else
			vec_push(&functions, optarg);
	}
	if (argc - optind > 1)
		cli_usage("decode takes one INPUT");
	if ((functions.count || selection_narrows(&reader.selection)) &&
	    format->write == packets_write)
		cli_usage("packets are listed before decoding, so they cannot be filtered");
	ret = reader_open(&reader, argv[optind], &err) ?:
		      listing_write(stdout, format->write, &reader.results.pass, functions, &err);
	vec_free(&functions);
	return reader_finish(&reader, min(ret, 0), ret > 0, &err);
}
