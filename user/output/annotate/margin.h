/* SPDX-License-Identifier: MIT */
/* The left margin of annotate's text: counts, coloured by how hot they are, and jump arrows. */
#ifndef OUTPUT_ANNOTATE_MARGIN_H
#define OUTPUT_ANNOTATE_MARGIN_H

#include "output/annotate/annotate.h"
#include "output/annotate/arrows.h"
#include "output/operations.h"

/* ECMA-48's codes. */
#define COLOUR_NONE NULL
#define COLOUR_HEADING "1"
#define COLOUR_ALARM "1;31"
#define COLOUR_IDLE "2"
#define COLOUR_LOOP "35"
#define COLOUR_SOURCE "36"

/* The largest values for any one instruction in the listing. Colours are relative to these. */
struct peaks {
	u64 count, cycles, period;
};

struct margin {
	const struct listing *listing;
	const struct function *function;
	struct peaks peaks;
	int count, taken, cycles, samples, share; /* widths; zero if it is not shown */
	int operations[OPERATION_FIGURE_COUNT];	  /* likewise */
	int address;
	struct arrows arrows;
};

struct peaks peaks_of(const struct functions *functions);
/* Set @listing, @function and @peaks first, and zero the rest. */
void margin_plan(struct margin *margin);
void margin_free(struct margin *margin);

void margin_write_titles(const struct margin *margin);
/* These write the margin of an instruction, of omitted code, and of text before @offset. */
void margin_write_line(struct margin *margin, const struct annotated *line);
void margin_write_fold(struct margin *margin, u64 start, u64 end);
void margin_write_blank(struct margin *margin, u64 offset);

/* Writes a comment that says where an instruction's sampled loads found their data, if any. */
void margin_write_sources(const struct margin *margin, const struct annotated *line);

const char *line_colour(const struct margin *margin, const struct annotated *line);
/* printf(), in @colour if the listing has colours. */
__printf(3, 4) void paint(const struct listing *listing, const char *colour, const char *format,
			  ...);

#endif
