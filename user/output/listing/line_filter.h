/* SPDX-License-Identifier: MIT */
/* Finds the source lines of a listing's addresses, and keeps those of one line. */
#ifndef OUTPUT_LISTING_LINE_FILTER_H
#define OUTPUT_LISTING_LINE_FILTER_H

#include "base/table.h"
#include "image/lines.h"

#define RECENT_LINE_BITS 14

struct line_choice {
	char *file; /* any number of a path's last components; NULL for every line */
	u64 number;
};

struct recent_line {
	const struct image *image;
	u64 offset;
	const struct source_line *line;
	bool passes;
};

struct line_filter {
	struct line_choice choice;
	struct table files; /* that have had a line */
	u64 before, after;  /* the nearest lines of the chosen file that were seen; or zero */
	struct recent_line recent[1 << RECENT_LINE_BITS];
};

/* Parses FILE:LINE. The caller frees the file. */
bool line_choice_parse(struct line_choice *choice, const char *text);

/* @filter is zeroed. */
void line_filter_init(struct line_filter *filter, struct line_choice choice);
void line_filter_free(struct line_filter *filter);
/* @image may be NULL. Inlined code is also on the lines that called it. */
const struct recent_line *line_filter_find(struct line_filter *filter, const struct image *image,
					   u64 offset);
/* For a listing that came out empty: fails if a line was chosen, and says which lines did run. */
int line_filter_check(const struct line_filter *filter, bool narrowed, struct error *err);

#endif
