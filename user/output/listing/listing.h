/* SPDX-License-Identifier: MIT */
/* The output formats that list a trace in order, one item to a line. */
#ifndef OUTPUT_LISTING_LISTING_H
#define OUTPUT_LISTING_LISTING_H

#include "analysis/location.h"
#include "analysis/pass.h"
#include "output/printer.h"

#define LABEL_BITS 14

/* Each address from @start up to @end is shown as @name plus its distance from @base. */
struct label {
	const struct space *spaces[2];
	u64 start, end, base;
	const struct symbol *symbol; /* or NULL */
	const char *name;	     /* NULL where nothing is mapped */
	size_t length;
};

/* The last text of put_track(), which is the same for many lines if there are no timestamps. */
struct track_text {
	const struct source *source;
	u64 cycles;
	s32 tid;
	u32 length;
	char text[48];
};

typedef VEC(const char *) function_names;

struct trace_output {
	struct pass *pass;
	const struct trace_clock *clock;
	function_names functions; /* to list; or none, for all */
	struct table matches;	  /* the symbols that have been compared with those */
	bool narrows;		  /* by function, or by the pass's selection */
	bool decoded;		  /* there was something to list, before any filter */
	bool passed;		  /* the filter has let something through */

	struct track_text columns;
	struct printer printer;
	struct label labels[1 << LABEL_BITS]; /* a cache, fast enough to use for every branch */
};

typedef int listing_fn(struct trace_output *out, struct error *err);

listing_fn packets_write, ranges_write, branches_write, instructions_write;

/* Lists the input of @pass in @format. Returns 1 if it had anything to list, 0 if not, or -1. */
int listing_write(FILE *file, listing_fn *format, struct pass *pass, function_names functions,
		  struct error *err);

/* The rest are helpers for the formats. */

/* Runs the pass with @analysis, and stops if writing fails. */
int trace_output_run(struct trace_output *out, struct analysis analysis, struct error *err);
/* Whether @address is in a function that is to be listed. */
bool trace_output_wants(struct trace_output *out, const struct code *code, u64 address);
/* " TIME CYCLES CPU TID" */
char *put_new_track(struct trace_output *out, char *at, const struct track *track);

static inline char *put_track(struct trace_output *out, char *at, const struct track *track)
{
	const struct track_text *last = &out->columns;

	if (last->source != track->source || last->cycles != track->cycles ||
	    last->tid != track->runner.tid || track->time_quality != TIME_UNKNOWN)
		return put_new_track(out, at, track);
	return (char *)memcpy(at, last->text, sizeof(last->text)) + last->length;
}

/* " NAME+0xDISTANCE" */
char *put_label(struct trace_output *out, char *at, const struct code *code, u64 address);

#endif
