/* SPDX-License-Identifier: MIT */
/* Writes what `diff` found, as text or JSON. */
#ifndef OUTPUT_DIFF_DIFF_H
#define OUTPUT_DIFF_DIFF_H

#include <stdio.h>

#include "analysis/diff/diff.h"

void diff_write_text(FILE *out, const struct diff *diff);
/* Only in builds with HAVE_JANSSON. */
void diff_write_json(FILE *out, const struct diff *diff);

/* The rest is for those two. */

/* Says, in a sentence each, why the answer may be incomplete. */
string_list diff_limits(const struct diff *diff);

/* Where a run went after a divergence. @step is not NULL. */
static inline struct location step_location(const struct path_step *step)
{
	return image_locate(step->site->image, step->start,
			    symbols_link_address(step->site->image, step->start));
}

/* The branch of a divergence. */
static inline struct location divergence_location(const struct divergence *place)
{
	const struct site *site = place->site;

	return place->stack.count ? place->stack.at->location :
				    image_locate(site->image, site->offset, site->offset);
}

#endif
