// SPDX-License-Identifier: MIT
#include "cli/export.h"

#include "cli/commands.h"
#include "output/blocks.h"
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

static const struct format {
	const char *name;
	export_fn *write;
	bool merges;	/* it takes any number of inputs */
	bool directory; /* so it cannot go to standard output */
} formats[] = {
	{ .name = "blocks", .write = export_blocks },
	{ .name = "html", .write = export_html },
	{ .name = "timeline", .write = export_timeline },
	{ .name = "perf", .write = export_perf },
	{ .name = "snapshot", .write = export_snapshot, .directory = true },
	{ .name = "folded", .write = export_folded, .merges = true },
	{ .name = "callgrind", .write = export_callgrind, .merges = true },
	{ .name = "lcov", .write = export_lcov, .merges = true },
	{ .name = "autofdo", .write = export_autofdo, .merges = true },
	{ .name = "llvm-profgen", .write = export_profgen, .merges = true },
	{ .name = "bolt", .write = export_bolt, .merges = true },
};

static const struct format *find_format(const char *name)
{
	char names[256] = "";

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		size_t used = strlen(names);

		if (name && !strcmp(name, formats[i].name))
			return &formats[i];
		snprintf(names + used, sizeof(names) - used, "%s%s", i ? ", " : "",
			 formats[i].name);
	}
	exit(cli_usage("export needs --format and one of %s", names));
}

static void check_usage(const struct format *format, const struct export_request *request)
{
	if (!request->output)
		exit(cli_usage("export needs -o PATH, or -o - for standard output"));
	if (format->directory && !strcmp(request->output, "-"))
		exit(cli_usage("--format %s writes a directory, which -o must name", format->name));
	if (!format->merges && request->inputs[0] && request->inputs[1])
		exit(cli_usage("--format %s is of one INPUT", format->name));
	if (!format->merges && request->binary)
		exit(cli_usage("--format %s takes no --binary", format->name));
}

static int run(int argc, char **argv)
{
	struct export_request request = { 0 };
	const struct format *format;
	const char *name = NULL;
	struct error err;
	int option, ret;

	while ((option = reader_option(&request.reader, argc, argv, "o:", options)) != -1) {
		if (option == OPTION_FORMAT)
			name = optarg;
		else
			*(option == 'o' ? &request.output : &request.binary) = optarg;
	}
	request.inputs = argv + optind;
	format = find_format(name);
	check_usage(format, &request);
	ret = format->write(&request, &err);
	return reader_finish(&request.reader, ret, request.decoded, &err);
}

const struct command export_command = {
	.name = "export",
	.summary = "write a trace in a format for other programs",
	.help = "usage: tracetool export --format NAME -o PATH [OPTIONS] [INPUT...]\n"
		"\n"
		"  --format blocks        START END EXECUTED TAKEN IMAGE, for each distinct range\n"
		"  --format html          one page: flame graph, timeline, functions and their code\n"
		"  --format timeline      every call as trace-event JSON, for Perfetto or speedscope\n"
		"  --format perf          a perf.data with the trace, and its code in PATH.symfs\n"
		"  --format snapshot      a directory with the trace and its code, for OpenCSD\n"
		"  -o, --output PATH      where to write; - is standard output\n"
		"\n"
		"These add any number of INPUTs up, by build ID:\n"
		"  --format folded        call stacks by instructions, for flamegraph.pl\n"
		"  --format callgrind     for callgrind_annotate and KCachegrind\n"
		"  --format lcov          coverage of lines, functions and branches, for genhtml\n"
		"  --format autofdo       for create_llvm_prof --profiler=text\n"
		"  --format llvm-profgen  for llvm-profgen --unsymbolized-profile\n"
		"  --format bolt          for llvm-bolt --pa\n"
		"  --binary NAME          only this ELF file, name or build ID (default: the program\n"
		"                         that ran most; for lcov, all that has source lines)\n"
		"\n"
		"Examples:\n"
		"  tracetool export --format html -o capture.html\n"
		"  tracetool export --format blocks -o - | sort -k3,3nr | head\n"
		"  tracetool export --format lcov -o app.info tests/*.ttr\n"
		"  tracetool export --format bolt --binary app -o app.bolt fleet/*.ttr\n",
	.reads_trace = true,
	.run = run,
};
