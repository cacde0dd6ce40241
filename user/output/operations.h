/* SPDX-License-Identifier: MIT */
/* Writes what sampled operations met, for `report` and `annotate`. */
#ifndef OUTPUT_OPERATIONS_H
#define OUTPUT_OPERATIONS_H

#include "analysis/profile/functions.h"
#include "output/columns.h"

/* The figures that a row of text shows: four kinds of miss, and the mean latency. */
#define OPERATION_FIGURE_COUNT 5

struct operation_text {
	char text[64];
};

const char *operation_figure_title(int figure);
/* Returns a figure's text, which is empty for zero. */
struct operation_text operation_figure(const struct operation_counts *counts, int figure);
/* The two commonest sources, as in "l1 90%, dram 7%". It is empty if none is known. */
struct operation_text operation_sources(const struct operation_counts *counts);

/* The figures and the sources, as cells of a row. */
void operations_add_titles(struct columns *columns);
void operations_add_cells(struct columns *columns, struct operation_counts counts);
/* Writes all the counts, as a few lines. */
void operations_write_summary(FILE *out, struct operation_counts counts);
/* Writes a table after a blank line, unless @list is empty, and frees @list. */
void cache_lines_write_text(FILE *out, cache_line_list list);

/* Only in builds with HAVE_JANSSON. The second frees @list. */
struct json_t *operations_to_json(struct operation_counts counts);
struct json_t *cache_lines_to_json(cache_line_list list);

static inline struct code_site function_site(const struct function *function)
{
	return (struct code_site){ function->binary->image, function->start };
}

static inline struct operation_counts function_operations(const struct functions *functions,
							  const struct function *function)
{
	return operations_of_code(functions->operations, function_site(function), function->end);
}

#endif
