// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "cli/commands.h"
#include "cli/reader.h"
#include "output/listing/listing.h"

enum {
	OPTION_FORMAT = OPTION_OWN,
	OPTION_TIME,
	OPTION_TID,
	OPTION_FUNCTION
};

static const struct option options[] = {
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "time", required_argument, NULL, OPTION_TIME },
	{ "cpu", required_argument, NULL, 'C' },
	{ "tid", required_argument, NULL, OPTION_TID },
	{ "function", required_argument, NULL, OPTION_FUNCTION },
	READER_OPTIONS,
};

static const struct format {
	const char *name;
	int (*write)(struct trace_output *out, struct error *err);
} formats[] = {
	{ "branches", branches_write },
	{ "instructions", instructions_write },
	{ "ranges", ranges_write },
	{ "packets", packets_write },
};

static void take_filter(struct filter *filter, int option)
{
	if (option == OPTION_FUNCTION)
		filter_add_function(filter, optarg);
	else if (option == OPTION_TIME && !filter_set_time(filter, optarg))
		cli_usage("--time takes START,STOP, such as 12.5,12.6, not %s", optarg);
	else if (option != OPTION_TIME &&
		 !filter_add_numbers(filter, option == 'C' ? &filter->cpus : &filter->tids, optarg))
		cli_usage("--cpu and --tid take a list such as 0,2-3, not %s", optarg);
}

static void suggest_functions(const struct filter *filter)
{
	vec_for_each(name, &filter->functions) {
		char *nearest = filter_suggest(filter, *name);

		if (nearest)
			notify(cli_notice, "%s was not seen to run: did you mean %s?", *name,
			       nearest);
		free(nearest);
	}
}

static int write_trace(struct reader *reader, const struct format *format, struct filter *filter,
		       bool *decoded, struct error *err)
{
	struct trace_output *out = xnew(struct trace_output);
	int ret;

	out->input = reader->input;
	out->options = &reader->decode_options;
	out->filter = filter;
	out->losses = &reader->losses;
	printer_init(&out->printer, stdout);
	ret = format->write(out, err);
	printer_flush(&out->printer);
	*decoded = out->decoded;
	if (!ret && out->decoded && filter->time && !out->timed)
		ret = fail(
			err,
			"--time needs timestamps, and this trace has none: record it with timestamps enabled");
	else if (!ret && out->decoded && filter->narrows && !out->passed)
		cli_notice("nothing in the trace passes the filter");
	suggest_functions(filter);
	free(out);
	return ret;
}

int decode_main(int argc, char **argv)
{
	struct reader reader = { .prints_while_reading = isatty(STDOUT_FILENO) };
	const struct format *format = formats;
	struct filter filter = { 0 };
	bool decoded = false;
	struct error err;
	int option, ret;

	while ((option = reader_option(&reader, argc, argv, "C:", options)) != -1) {
		if (option == OPTION_FORMAT)
			format = &formats[option_choice("--format", CHOICES(formats))];
		else
			take_filter(&filter, option);
	}
	if (argc - optind > 1)
		cli_usage("decode takes one INPUT");
	if (filter.narrows && format->write == packets_write)
		cli_usage("packets are listed before decoding, so they cannot be filtered");
	ret = reader_open(&reader, argv[optind], &err) ?:
		      write_trace(&reader, format, &filter, &decoded, &err);
	filter_free(&filter);
	return reader_finish(&reader, ret, decoded, &err);
}
