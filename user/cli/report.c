// SPDX-License-Identifier: MIT
#include "output/report.h"

#include "cli/commands.h"
#include "cli/reader.h"

static int report(struct reader *reader, const char *path, bool json, struct error *err)
{
	struct functions functions;
	struct report result = { .functions = &functions, .losses = &reader->losses };

	if (json && !HAVE_JANSSON)
		return fail_unbuilt(err, "JSON output", "libjansson-dev");
	if (reader_profile(reader, path, err))
		return -1;
	functions_from_profile(&functions, &reader->profile);
	result.backend = reader->input->backend;
	result.cycles = reader->profile.cycles;
	if (HAVE_JANSSON && json)
		report_write_json(stdout, &result);
	else
		report_write_text(stdout, &result);
	reader->losses_shown = !json;
	functions_free(&functions);
	return 0;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, OPTION_OWN },
						 READER_OPTIONS };
	struct reader reader = { 0 };
	bool json = false;
	struct error err;
	int ret;

	while (reader_option(&reader, argc, argv, "", options) == OPTION_OWN)
		json = true;
	if (argc - optind > 1)
		return cli_usage("report takes one INPUT");
	ret = report(&reader, argv[optind], json, &err);
	return reader_finish(&reader, ret, reader.profile.instructions, &err);
}

const struct command report_command = {
	.name = "report",
	.summary = "count instructions and calls for each function, and list the gaps",
	.help = "usage: tracetool report [--json] [INPUT]\n\n"
		"Lists every function that ran, hottest first, and then what the trace lacks and why.\n"
		"  --json                 print one JSON object\n",
	.reads_trace = true,
	.run = run,
};
