// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "cli/commands.h"
#include "cli/reader.h"
#include "output/trace.h"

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

static const struct format *find_format(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcmp(name, formats[i].name))
			return &formats[i];
	exit(cli_usage("--format is branches, instructions, ranges or packets, not %s", name));
}

static void take_filter(struct filter *filter, int option)
{
	if (option == OPTION_FUNCTION)
		filter_add_function(filter, optarg);
	else if (option == OPTION_TIME && !filter_set_time(filter, optarg))
		exit(cli_usage("--time takes START,STOP, such as 12.5,12.6, not %s", optarg));
	else if (option != OPTION_TIME &&
		 !filter_add_numbers(filter, option == 'C' ? &filter->cpus : &filter->tids, optarg))
		exit(cli_usage("--cpu and --tid take a list such as 0,2-3, not %s", optarg));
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
		ret = fail(err,
			   "--time needs timestamps, and this trace has none: record with them on");
	else if (!ret && out->decoded && filter->narrows && !out->passed)
		cli_notice("nothing in the trace passes the filter");
	free(out);
	return ret;
}

static int run(int argc, char **argv)
{
	struct reader reader = { .prints_while_reading = isatty(STDOUT_FILENO) };
	const struct format *format = formats;
	struct filter filter = { 0 };
	bool decoded = false;
	struct error err;
	int option, ret;

	while ((option = reader_option(&reader, argc, argv, "C:", options)) != -1) {
		if (option == OPTION_FORMAT)
			format = find_format(optarg);
		else
			take_filter(&filter, option);
	}
	if (argc - optind > 1)
		exit(cli_usage("decode takes one INPUT"));
	if (filter.narrows && format->write == packets_write)
		exit(cli_usage("packets are listed before decoding, so they cannot be filtered"));
	ret = reader_open(&reader, argv[optind], &err) ?:
		      write_trace(&reader, format, &filter, &decoded, &err);
	filter_free(&filter);
	return reader_finish(&reader, ret, decoded, &err);
}

const struct command decode_command = {
	.name = "decode",
	.summary = "list a trace in order",
	.help = "usage: tracetool decode [--format NAME] [OPTIONS] [INPUT]\n"
		"\n"
		"  --format branches      FROM TO KIND TIME CYCLES CPU TID NAMES (the default)\n"
		"  --format instructions  ADDRESS TIME CYCLES CPU TID NAME: TEXT\n"
		"  --format ranges        TRACE_ID START END INSTRUCTIONS E|N, as OpenCSD has them\n"
		"  --format packets       TRACE_ID OFFSET PACKET\n"
		"  --time START,STOP      only then, in the listing's unit; either may be empty\n"
		"  -C, --cpu LIST         only on these CPUs, such as 0,2-3\n"
		"  --tid LIST             only these threads\n"
		"  --function NAME        only this function; may be repeated\n"
		"\n"
		"A time that begins with ~ is interpolated, and - is not known.\n"
		"\n"
		"Examples:\n"
		"  tracetool decode --format instructions --function main\n"
		"  tracetool decode --symfs rootfs perf.data\n"
		"  tracetool decode --protocol etmv4 --image app.elf etr.bin\n",
	.reads_trace = true,
	.run = run,
};
