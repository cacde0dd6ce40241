/* SPDX-License-Identifier: MIT */
/* Narrows a listing by time, CPU, thread and function. */
#ifndef ANALYSIS_FILTER_H
#define ANALYSIS_FILTER_H

#include "analysis/labels.h"
#include "base/table.h"
#include "decode/event.h"

struct number_span {
	u64 first, last;
};

struct span_list {
	VEC(struct number_span) spans; /* an empty list matches everything */
};

/* A zeroed filter matches everything. */
struct filter {
	bool narrows;
	struct span_list cpus, tids;
	const char *time; /* kept as text, since its unit depends on the input */
	u64 first_time, last_time;
	bool in_seconds;
	VEC(const char *) functions;
	struct table matches;
};

/* Adds a list such as "0,2-3". */
bool filter_add_numbers(struct filter *filter, struct span_list *list, const char *text);
void filter_add_function(struct filter *filter, const char *name);
/* Takes "START,STOP", of which either may be empty. */
bool filter_set_time(struct filter *filter, const char *text);

bool filter_passes_track(struct filter *filter, const struct track *track,
			 const struct trace_clock *clock);
bool filter_passes_label(struct filter *filter, const struct label *label);
/*
 * Returns the names closest to @name among the functions seen so far, which the caller frees.
 * Returns NULL if a function has that name, or none is close.
 */
char *filter_suggest(const struct filter *filter, const char *name);
void filter_free(struct filter *filter);

#endif
