/* SPDX-License-Identifier: MIT */
/* Lines in the margin of a listing, from each jump to its target in the same function. */
#ifndef OUTPUT_ANNOTATE_ARROWS_H
#define OUTPUT_ANNOTATE_ARROWS_H

#include <stdio.h>

#include "analysis/profile/annotation.h"

#define ARROW_LANES_MAX 6

/* All the jumps to one place share an arrow. Places are file offsets. */
struct arrow {
	u64 target, top, bottom;
};

struct arrows {
	const struct function *function;
	bool ran_only, unicode;
	unsigned int lane_count; /* the first is nearest to the code */
	struct lane {
		VEC(struct arrow) list;
		size_t next;
	} lanes[ARROW_LANES_MAX];
};

/* Set the first three members, and zero the rest. */
void arrows_plan(struct arrows *arrows);
void arrows_free(struct arrows *arrows);
/* In columns, with a space after. Zero if the function has no jumps. */
int arrows_width(const struct arrows *arrows);

/*
 * The margin of the row for the code from @start up to @end, which is @line or, if that is NULL,
 * folded. A row of other text before @start has no length. Rows must come in order.
 */
void arrows_write(struct arrows *arrows, FILE *out, u64 start, u64 end,
		  const struct annotated *line);

#endif
