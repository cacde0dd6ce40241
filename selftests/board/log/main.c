// SPDX-License-Identifier: MIT
/* board-log: reads what scripts/board --log wrote. See docs/board.md. */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

static int dump_run(struct reader log)
{
	while (reader_next_run(&log, ANY_TRACE_ID))
		printf("%x %" PRIx64 " %" PRIx64 " %" PRIu64 " %u %u\n", log.record.trace_id,
		       log.start, log.stop, (log.stop - log.start) / LOG_INSN_SIZE, log.record.cpu,
		       log.record.context_id);
	return EXIT_SUCCESS;
}

static _Noreturn void usage(void)
{
	errx(EXIT_TROUBLE,
	     "usage: board-log compare [--gaps N|any] | dump | threads [--part NAME] LOG");
}

static uint64_t limit_parse(const char *text)
{
	char *end;
	uint64_t limit = strtoull(text, &end, 10);

	if (!strcmp(text, "any"))
		return ANY_GAPS;
	if (end == text || *end || *text == '-')
		usage();
	return limit;
}

static int command_run(const char *name, struct reader log, const char *gaps)
{
	if (!strcmp(name, "compare"))
		return gaps ? gaps_run(log, limit_parse(gaps)) : compare_run(log);
	if (!gaps && !strcmp(name, "dump"))
		return dump_run(log);
	if (!gaps && !strcmp(name, "threads"))
		return threads_run(log);
	usage();
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "gaps", required_argument, NULL, 'g' },
		{ "part", required_argument, NULL, 'p' },
		{},
	};
	const char *gaps = NULL, *part = NULL;
	struct reader log;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == '?')
			usage();
		*(option == 'g' ? &gaps : &part) = optarg;
	}
	if (argc - optind != 2)
		usage();
	log = reader_open(argv[optind + 1]);
	return command_run(argv[optind], part ? reader_part(log, part) : log, gaps);
}
