/* SPDX-License-Identifier: MIT */
/* Walks the board's execution log. A log that cannot be read ends the program. */
#ifndef BOARD_LOG_READER_H
#define BOARD_LOG_READER_H

#include <stdbool.h>

#include "../model/log_format.h"

#define EXIT_TROUBLE 2
#define ANY_TRACE_ID (-1)

/* A copy of a reader goes on from the same place, independently. */
struct reader {
	const uint8_t *next, *end; /* the records not yet seen */
	const uint8_t *runs;	   /* the current record's remaining runs, up to next */
	struct log_record record;
	uint64_t start, stop; /* the current run; stop is exclusive */
};

struct reader reader_open(const char *path);
/* From the last part with this name, as a case may be tried again, to the next part. */
struct reader reader_part(struct reader log, const char *name);
bool reader_next_record(struct reader *reader);
bool reader_next_run(struct reader *reader, int trace_id);

#endif
