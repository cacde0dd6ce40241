/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include <stdio.h>

#include "analysis/calls.h"

enum report_view {
	VIEW_FUNCTIONS,
	VIEW_DURATIONS,
	VIEW_TREE,
	VIEW_CHOSEN, /* each with its callers and callees */
};

struct report {
	const struct functions *functions;
	const struct calls *calls; /* NULL if there are no stacks */
	const struct samples *samples;
	const struct losses *losses;
	const struct crash *crash; /* NULL unless it is of a flight recording */
	const char *backend;	   /* or NULL */
	u64 cycles;		   /* zero unless they were traced */

	enum report_view view;
	VEC(const struct function *) rows; /* those to list, in order */
	double least_share;		   /* of a node of the tree, in percent */
};

void report_write_text(FILE *out, const struct report *report);
/* Only in builds with HAVE_JANSSON. */
void report_write_json(FILE *out, const struct report *report);

static inline const struct routine *report_routine(const struct report *report,
						   const struct function *function)
{
	return report->calls->list.at[function - report->functions->list.at];
}

static inline bool report_shows(const struct report *report, const struct call_node *node)
{
	return node->total &&
	       100.0 * node->total >= report->least_share * report->calls->tree.root.total;
}

#endif
