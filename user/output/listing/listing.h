/* SPDX-License-Identifier: MIT */
/* The output formats that list a trace in order, one item to a line. */
#ifndef OUTPUT_LISTING_LISTING_H
#define OUTPUT_LISTING_LISTING_H

#include "analysis/location.h"
#include "analysis/results.h"
#include "output/listing/line_filter.h"
#include "output/printer.h"

#define LABEL_BITS 14

/* Each address from @start up to @end is shown as @name plus its distance from @base. */
struct label {
	const struct space *spaces[2];
	u64 start, end, base;
	const struct image *image;   /* or NULL */
	u64 bias;		     /* an address minus its offset in @image */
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

struct listing_options {
	VEC(const char *) functions; /* to list; or none, for all */
	struct line_choice line;
	u64 depth_max; /* of calls */
	u64 last;      /* how many lines to keep from the end; or zero, for all */
	bool stacks;   /* each line ends with its callers */
};

struct trace_output {
	const struct listing_options *options;
	struct results *results;
	struct pass *pass;
	const struct trace_clock *clock;
	struct table matches; /* the functions that have been compared with those chosen */
	bool narrows;	      /* by function or line, or by the pass's selection */
	bool decoded;	      /* there was something to list, before any filter */
	bool passed;	      /* the filter has let something through */

	struct track_text columns;
	struct line_filter lines;
	struct printer printer;
	struct label labels[1 << LABEL_BITS]; /* a cache, fast enough to use for every branch */
};

typedef int listing_fn(struct trace_output *out, struct error *err);

listing_fn packets_write, ranges_write, branches_write, instructions_write, calls_write;
listing_fn branch_stacks_write;

/* Lists the input of @results in @format. Returns 1 if it had anything to list, 0 if not, or -1. */
int listing_write(FILE *file, listing_fn *format, struct results *results,
		  const struct listing_options *options, struct error *err);

/* The rest are helpers for the formats. */

/* Runs the pass with @analysis, and stops if writing fails. */
int trace_output_run(struct trace_output *out, struct analysis analysis, struct error *err);
/* Whether the functions to be listed include the one at @start. */
bool trace_output_wants_function(struct trace_output *out, const struct location *start);
/* Whether @address is in a function, and on a line, that is to be listed. */
bool trace_output_wants(struct trace_output *out, const struct code *code, u64 address);
/* A time as --time accepts it: @time is in nanoseconds if it is to be @in_seconds. */
char *put_time(char *at, u64 time, bool in_seconds);
/* " (FILE:LINE)", or nothing if @line is NULL. */
char *put_source_line(struct trace_output *out, char *at, const struct source_line *line);
/* " <- CALLER+0xDISTANCE (FILE:LINE)" for each caller of what runs on @track. */
char *put_stack(struct trace_output *out, char *at, const struct track *track);

/* Ends a line about @track. */
static inline void trace_output_end_line(struct trace_output *out, char *at,
					 const struct track *track)
{
	printer_end_line(&out->printer,
			 unlikely(out->options->stacks) ? put_stack(out, at, track) : at);
}

/* " VALUE", or " -" */
static inline char *put_column(char *at, bool known, u64 value)
{
	*at++ = ' ';
	if (known)
		return put_decimal(at, value);
	*at++ = '-';
	return at;
}

/* Writes a line for a sample that has an operation. */
void operation_write(struct trace_output *out, const struct sample *sample);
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
