/* SPDX-License-Identifier: MIT */
/* A table for people, whose columns are as wide as they need to be. */
#ifndef OUTPUT_COLUMNS_H
#define OUTPUT_COLUMNS_H

#include <stdio.h>

#include "base/types.h"

#define COLUMNS_MAX 12

struct columns;

/* Calls @rows twice: to measure the columns, then to print. The first row is the heading. */
void columns_write(FILE *out, void (*rows)(struct columns *columns, const void *context),
		   const void *context);

/* Aligned to the right. */
__printf(2, 3) void cell(struct columns *columns, const char *format, ...);
void cell_count(struct columns *columns, u64 count);
void cell_share(struct columns *columns, u64 part, u64 whole);
void cell_left(struct columns *columns, const char *text);
/* Ends the row. */
__printf(2, 3) void cell_last(struct columns *columns, const char *format, ...);

#endif
