/* SPDX-License-Identifier: MIT */
/* Writes Callgrind's profile format. Readers sum repeated entries, so inputs are appended. */
#ifndef OUTPUT_EXPORT_CALLGRIND_H
#define OUTPUT_EXPORT_CALLGRIND_H

#include <stdio.h>

#include "analysis/stacks/calls.h"
#include "output/export/name_table.h"

struct callgrind {
	FILE *out;
	struct name_table names;
	u64 total;
};

void callgrind_init(struct callgrind *callgrind, FILE *out);
/* @calls must have an arc for each call site. */
void callgrind_add(struct callgrind *callgrind, const struct calls *calls);
/* Writes the totals, if anything was added, and frees the names. */
void callgrind_end(struct callgrind *callgrind);

#endif
