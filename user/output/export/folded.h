/* SPDX-License-Identifier: MIT */
/* Stacks in the format of flamegraph.pl: the frames from the outermost, and a weight. */
#ifndef OUTPUT_EXPORT_FOLDED_H
#define OUTPUT_EXPORT_FOLDED_H

#include <stdio.h>

#include "analysis/stacks/calls.h"
#include "output/export/lexicon.h"

struct folded {
	struct lexicon names;
	struct table stacks;
};

void folded_init(struct folded *folded);
void folded_add(struct folded *folded, const struct calls *calls);
void folded_write(FILE *out, const struct folded *folded);
void folded_free(struct folded *folded);

#endif
