/* SPDX-License-Identifier: MIT */
/* How often the source lines of one function ran, and the functions that are inlined in it. */
#ifndef ANALYSIS_SOURCE_SOURCE_COUNTS_H
#define ANALYSIS_SOURCE_SOURCE_COUNTS_H

#include "analysis/profile/functions.h"
#include "image/lines.h"

struct line_count {
	const char *file;
	u64 number;
	u64 count;
};

struct entry_count {
	const struct source_function *copy;
	u64 count;
};

/* They include what never ran. A line, or a copy, may be listed more than once: those add up. */
struct source_counts {
	VEC(struct line_count) lines;
	VEC(struct entry_count) entries;
};

void source_counts_find(struct source_counts *counts, const struct function *function);
void source_counts_free(struct source_counts *counts);

#endif
