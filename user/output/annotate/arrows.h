/* SPDX-License-Identifier: MIT */
/* Lines in the margin of a listing, from each jump to its target in the same function. */
#ifndef OUTPUT_ANNOTATE_ARROWS_H
#define OUTPUT_ANNOTATE_ARROWS_H

#include <stdio.h>

#include "analysis/profile/annotation.h"

#define ARROW_COLUMNS_MAX 6

/* All jumps to one target share an arrow. The members are file offsets. */
struct arrow {
	u64 target, top, bottom;
};

struct arrows {
	const struct function *function;
	bool ran_only, unicode;
	unsigned int column_count; /* the first is nearest to the code */
	struct arrow_column {
		VEC(struct arrow) list;
		size_t next;
	} columns[ARROW_COLUMNS_MAX];
};

/* Set @function, @ran_only and @unicode first, and zero the rest. */
void arrows_plan(struct arrows *arrows);
void arrows_free(struct arrows *arrows);
/* The width in characters, with a trailing space. Zero if the function has no jumps. */
int arrows_width(const struct arrows *arrows);

/*
 * Writes the arrows for the row that covers @start to @end. @line is NULL if that code is omitted.
 * For a row of other text, @end equals @start. Rows must come in order.
 */
void arrows_write(struct arrows *arrows, FILE *out, u64 start, u64 end,
		  const struct annotated *line);

#endif
