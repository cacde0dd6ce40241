/* SPDX-License-Identifier: MIT */
/* Mappings of the same part of one image, as each process that runs a program has its own. */
#ifndef ANALYSIS_PROFILE_TWINS_H
#define ANALYSIS_PROFILE_TWINS_H

#include "base/table.h"
#include "image/space.h"

struct twins {
	struct table sets;
	bool any; /* some set has more than one mapping */
};

void twins_init(struct twins *twins);
/* Notes @mapping, and gives the first of its set that was noted. Both give NULL for NULL. */
const struct mapping *twins_first(struct twins *twins, const struct mapping *mapping);
/* Of its set so far, the one at the lowest address. */
const struct mapping *twins_lowest(struct twins *twins, const struct mapping *mapping);
void twins_free(struct twins *twins);

#endif
