/* SPDX-License-Identifier: MIT */
/* Counts how often each source line of a function ran, and each function inlined into it. */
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

/* Includes code that never ran. A line or copy may be listed more than once; add those counts. */
struct source_counts {
	VEC(struct line_count) lines;
	VEC(struct entry_count) entries;
};

void source_counts_find(struct source_counts *counts, const struct function *function);
void source_counts_free(struct source_counts *counts);

#endif
