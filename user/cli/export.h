/* SPDX-License-Identifier: MIT */
/* The formats of `export`. Each reads its input in its own way. */
#ifndef CLI_EXPORT_H
#define CLI_EXPORT_H

#include "cli/reader.h"

struct export_request {
	struct reader reader; /* it has the options, and is finished by the caller */
	const char *output;
	const char *binary; /* --binary, or NULL */
	char **inputs;	    /* ends with NULL, which as the first stands for the default capture */
	bool decoded; /* a format sets this if its input held anything; if not, it writes nothing */
};

typedef int export_fn(struct export_request *request, struct error *err);

/*
 * Calls @add for each input, and warns of the gaps of each of several. @add gives 1 if its input
 * held anything, and otherwise 0 or -1.
 */
int export_each_input(struct export_request *request,
		      int (*add)(void *context, const char *path, struct error *err), void *context,
		      struct error *err);

export_fn export_lcov, export_profgen, export_bolt;
export_fn export_autofdo, export_autofdo_0_19, export_autofdo_0_20;
export_fn export_html, export_timeline, export_folded, export_callgrind;
export_fn export_perf, export_snapshot;

#endif
