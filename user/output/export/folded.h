/* SPDX-License-Identifier: MIT */
/* Writes flamegraph.pl's folded stacks: the frames from the outermost in, then a weight. */
#ifndef OUTPUT_EXPORT_FOLDED_H
#define OUTPUT_EXPORT_FOLDED_H

#include <stdio.h>

#include "analysis/stacks/calls.h"
#include "output/export/name_table.h"

struct folded {
	struct name_table names;
	struct table stacks;
};

void folded_init(struct folded *folded);
/* @context is a struct folded. */
void folded_add(void *context, const struct calls *calls);
void folded_write(FILE *out, const struct folded *folded);
void folded_free(struct folded *folded);

#endif
