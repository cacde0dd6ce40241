/* SPDX-License-Identifier: MIT */
/* Reads decoded ranges from standard input. A line that is not one ends the program. */
#ifndef BOARD_LOG_LISTING_H
#define BOARD_LOG_LISTING_H

#include <stdbool.h>
#include <stdint.h>

#define TRACE_IDS 128

struct range {
	uint64_t trace_id, start, end;
	uint64_t line;
};

/* Give it a zeroed range first, and the same one after. */
bool listing_next(struct range *range);

#endif
