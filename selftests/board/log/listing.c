// SPDX-License-Identifier: MIT
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../model/log_format.h"
#include "listing.h"

/* "TRACE_ID START END INSTRUCTIONS E|N", or "TRACE_ID ADDRESS" for one instruction. */
static bool range_parse(struct range *range, char *text)
{
	char *start;
	uint64_t count;

	range->trace_id = strtoull(text, &start, 16);
	range->start = strtoull(start, &text, 16);
	if (text == start || range->trace_id >= TRACE_IDS)
		return false;
	if (!strcmp(text, "\n")) {
		range->end = range->start + LOG_INSN_SIZE;
		return true;
	}
	range->end = strtoull(text, &text, 16);
	count = strtoull(text, &text, 10);
	return range->end - range->start == count * LOG_INSN_SIZE &&
	       (!strcmp(text, " E\n") || !strcmp(text, " N\n"));
}

bool listing_next(struct range *range)
{
	char text[256];

	if (!fgets(text, sizeof(text), stdin))
		return false;
	range->line++;
	if (!range_parse(range, text))
		errx(EXIT_FAILURE, "line %" PRIu64 " is not a trusted range of A64 code: %.*s",
		     range->line, (int)strcspn(text, "\n"), text);
	return true;
}
