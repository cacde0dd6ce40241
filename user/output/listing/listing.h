/* SPDX-License-Identifier: MIT */
/* The output formats that list a trace in order, one item to a line. */
#ifndef OUTPUT_LISTING_LISTING_H
#define OUTPUT_LISTING_LISTING_H

#include "analysis/filter.h"
#include "analysis/losses.h"
#include "decode/options.h"
#include "output/printer.h"

struct trace_output {
	struct input *input;
	const struct decode_options *options;
	struct filter *filter;
	struct losses *losses;
	bool decoded; /* there was something to list, before any filter */
	bool timed;   /* the trace had timestamps */
	bool passed;  /* the filter has let something through */

	struct printer printer;
	struct labels labels;
};

int packets_write(struct trace_output *out, struct error *err);
int ranges_write(struct trace_output *out, struct error *err);
int branches_write(struct trace_output *out, struct error *err);
int instructions_write(struct trace_output *out, struct error *err);

/* The rest are helpers for those formats. */

/* Passes each event to @take, and stops if writing fails. */
int trace_output_run(struct trace_output *out,
		     void (*take)(void *context, const struct event *event), void *context,
		     struct error *err);
/* Whether the filter passes what @track was doing at @address. */
bool trace_output_wants(struct trace_output *out, const struct track *track,
			const struct code *code, u64 address);
/* " TIME CYCLES CPU TID" */
char *put_track(const struct trace_output *out, char *at, const struct track *track);
/* " NAME+0xDISTANCE" */
char *put_label(struct trace_output *out, char *at, const struct code *code, u64 address);

#endif
