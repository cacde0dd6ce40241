/* SPDX-License-Identifier: MIT */
/* The left of each row of annotate's text: figures, in the colour of their heat, and arrows. */
#ifndef OUTPUT_ANNOTATE_ROW_H
#define OUTPUT_ANNOTATE_ROW_H

#include "output/annotate.h"
#include "output/arrows.h"

/* ECMA-48's codes. */
#define COLOUR_NONE NULL
#define COLOUR_HEADING "1"
#define COLOUR_IDLE "2"
#define COLOUR_LOOP "35"
#define COLOUR_SOURCE "36"

/* The largest figures of any one place in the whole listing, against which heat is judged. */
struct peaks {
	u64 count, cycles, period;
};

struct columns {
	const struct listing *listing;
	const struct function *function;
	struct peaks peaks;
	int count, taken, cycles, samples, share; /* widths; zero if it is not shown */
	int address;
	struct arrows arrows;
};

struct peaks peaks_of(const struct functions *functions);
/* Set the first three members, and zero the rest. */
void columns_plan(struct columns *columns);
void columns_free(struct columns *columns);

void columns_write_titles(const struct columns *columns);
/* These write a row up to its address: of a line; of folded lines; of text before @offset. */
void columns_write_line(struct columns *columns, const struct annotated *line);
void columns_write_fold(struct columns *columns, u64 start, u64 end);
void columns_write_blank(struct columns *columns, u64 offset);

const char *line_colour(const struct columns *columns, const struct annotated *line);
/* printf(), in @colour if the listing has colours. */
__printf(3, 4) void paint(const struct listing *listing, const char *colour, const char *format,
			  ...);

#endif
