/* SPDX-License-Identifier: MIT */
/* Callgrind's profile format. Its readers add up what they are given twice, as for each input. */
#ifndef OUTPUT_EXPORT_CALLGRIND_H
#define OUTPUT_EXPORT_CALLGRIND_H

#include <stdio.h>

#include "analysis/stacks/calls.h"
#include "output/export/lexicon.h"

struct callgrind {
	FILE *out;
	struct lexicon names;
	u64 total;
};

void callgrind_init(struct callgrind *callgrind, FILE *out);
/* @calls are by site. */
void callgrind_add(struct callgrind *callgrind, const struct calls *calls);
/* Writes the end, if anything was added, and frees the rest. */
void callgrind_end(struct callgrind *callgrind);

#endif
