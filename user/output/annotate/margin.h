/* SPDX-License-Identifier: MIT */
/* The left of each row of annotate's text: figures, in the colour of their heat, and arrows. */
#ifndef OUTPUT_ANNOTATE_MARGIN_H
#define OUTPUT_ANNOTATE_MARGIN_H

#include "output/annotate/annotate.h"
#include "output/annotate/arrows.h"

/* ECMA-48's codes. */
#define COLOUR_NONE NULL
#define COLOUR_HEADING "1"
#define COLOUR_ALARM "1;31"
#define COLOUR_IDLE "2"
#define COLOUR_LOOP "35"
#define COLOUR_SOURCE "36"

/* The largest figures of any one place in the whole listing, against which heat is judged. */
struct peaks {
	u64 count, cycles, period;
};

struct margin {
	const struct listing *listing;
	const struct function *function;
	struct peaks peaks;
	int count, taken, cycles, samples, share; /* widths; zero if it is not shown */
	int address;
	struct arrows arrows;
};

struct peaks peaks_of(const struct functions *functions);
/* Set the first three members, and zero the rest. */
void margin_plan(struct margin *margin);
void margin_free(struct margin *margin);

void margin_write_titles(const struct margin *margin);
/* These write a row up to its address: of a line; of folded lines; of text before @offset. */
void margin_write_line(struct margin *margin, const struct annotated *line);
void margin_write_fold(struct margin *margin, u64 start, u64 end);
void margin_write_blank(struct margin *margin, u64 offset);

const char *line_colour(const struct margin *margin, const struct annotated *line);
/* printf(), in @colour if the listing has colours. */
__printf(3, 4) void paint(const struct listing *listing, const char *colour, const char *format,
			  ...);

#endif
