/* SPDX-License-Identifier: MIT */
/* What annotate shows of sampled branch records. A tilde marks each such figure in its text. */
#ifndef OUTPUT_ANNOTATE_SAMPLED_BRANCHES_H
#define OUTPUT_ANNOTATE_SAMPLED_BRANCHES_H

#include "output/annotate/annotate.h"

/* The legend, which goes before the first function. */
void sampled_branches_write_summary(const struct listing *listing);
/* These write nothing unless the input has branch records. */
void sampled_branches_write_titles(const struct listing *listing, const struct function *function);
void sampled_branches_write_cells(const struct listing *listing, const struct function *function,
				  const struct annotated *line);

/* These give NULL if there is nothing to say. Only in builds with HAVE_JANSSON. */
struct json_t *branch_summary_to_json(const struct branch_summary *summary);
/* The caller adds the targets. */
struct json_t *sampled_line_to_json(const struct branch_summary *summary,
				    const struct annotated *line);

#endif
