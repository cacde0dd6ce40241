/* SPDX-License-Identifier: MIT */
/* The interface between `export` and its formats. cli/export.c has the table of them. */
#ifndef OUTPUT_EXPORT_EXPORT_H
#define OUTPUT_EXPORT_EXPORT_H

#include <stdio.h>

#include "analysis/profile/binary_choice.h"
#include "analysis/profile/footprint.h"
#include "analysis/results.h"
#include "output/export/omissions.h"

struct export_job {
	const char *path;
	FILE *out; /* open for @path, unless the format writes several files */
	struct binary_choice choice;
	struct typed_time min_duration;		/* of a timeline's calls */
	const struct feedback_format *feedback; /* from the format's row, for feedback_export() */
	notice_fn *notice;
	struct results *results; /* of the input that is open, which the format reads */

	/*
	 * For a format that takes any number of inputs: opens each in turn, and calls @add. That
	 * returns 1 if its input held anything, and otherwise 0 or -1. This returns the same of
	 * all.
	 */
	int (*each_input)(struct export_job *job, int (*add)(void *context, struct error *err),
			  void *context, struct error *err);
	bool inexact; /* the format sets this if it had to misrepresent the trace */
};

/* Returns 1 if the output is to be kept, 0 if there was nothing to export, or -1. */
typedef int export_fn(struct export_job *job, struct error *err);

export_fn blocks_export, html_export, timeline_export, perf_export, snapshot_export;
export_fn folded_export, callgrind_export, lcov_export, feedback_export;

extern const struct feedback_format autofdo_format, autofdo_0_19_format, autofdo_0_20_format,
	profgen_format, bolt_format;

/* These read the inputs in the ways that formats share, and return as an export_fn does. */

/* Passes each input's calls to @take. They have a sorted tree, or with @by_site an arc for each
 * call site. */
int export_calls(struct export_job *job, bool by_site,
		 void (*take)(void *context, const struct calls *calls), void *context,
		 struct error *err);
/* Adds up the inputs' profiles by build, and passes their functions to @write. */
int export_sum(struct export_job *job,
	       int (*write)(struct export_job *job, const struct functions *functions,
			    struct error *err),
	       struct error *err);

/* A format that holds the raw trace and its code, for other decoders. */
struct trace_writer {
	bool one_space; /* the format has no processes */
	u32 carries;	/* BIT() of each enum omission that does not apply to it */
	void (*take)(void *writer, const struct piece *piece);
	/* Writes the rest, and adds to @omissions those that only the writer knows of. */
	int (*finish)(void *writer, const struct export_job *job, struct footprint *footprint,
		      struct omissions *omissions, struct error *err);
};

int export_trace(struct export_job *job, const struct trace_writer *format, void *writer,
		 struct error *err);

#endif
