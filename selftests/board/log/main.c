// SPDX-License-Identifier: MIT
/* board-log: reads what scripts/board --log wrote. See docs/board.md. */
#include <err.h>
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

static const struct {
	const char *name;
	int (*run)(struct reader log);
} commands[] = {
	{ "compare", compare_run },
	{ "dump", dump_run },
	{ "threads", threads_run },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < sizeof(commands) / sizeof(commands[0]); i++)
		if (!strcmp(argv[1], commands[i].name))
			return commands[i].run(reader_open(argv[2]));
	errx(EXIT_TROUBLE, "usage: board-log compare|dump|threads LOG");
}
