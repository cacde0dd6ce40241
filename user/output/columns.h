/* SPDX-License-Identifier: MIT */
/* A table for people, whose columns are as wide as they need to be. */
#ifndef OUTPUT_COLUMNS_H
#define OUTPUT_COLUMNS_H

#include <stdio.h>

#include "base/types.h"

#define COLUMNS_MAX 16

struct columns;

/* Calls @rows twice: to measure the columns, then to print. The first row is the heading. */
void columns_write(FILE *out, void (*rows)(struct columns *columns, const void *context),
		   const void *context);

/* Sets the terminal's width, for all tables. Without it, no column is left out. */
void columns_set_width(int width);
/*
 * Lets the next cell's column be left out, to keep room for the last one. Those with the lowest
 * @rank, from 1, go first.
 */
void columns_spare(struct columns *columns, int rank);
/* Whether the table has left out a column. */
bool columns_are_cut(const struct columns *columns);
/* Returns how many characters the last cell can have and stay on the screen. */
int columns_room(const struct columns *columns);

/* Aligned to the right. */
__printf(2, 3) void cell(struct columns *columns, const char *format, ...);
void cell_count(struct columns *columns, u64 count);
void cell_share(struct columns *columns, u64 part, u64 whole);
void cell_left(struct columns *columns, const char *text);
/* Ends the row. */
__printf(2, 3) void cell_last(struct columns *columns, const char *format, ...);

#endif
