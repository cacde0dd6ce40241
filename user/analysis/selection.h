/* SPDX-License-Identifier: MIT */
/* Chooses a part of an input by time, CPU and thread. A pass applies it before the analyses. */
#ifndef ANALYSIS_SELECTION_H
#define ANALYSIS_SELECTION_H

#include "decode/event.h"

struct number_span {
	u64 first, last;
};

typedef VEC(struct number_span) span_list; /* an empty list matches everything */

/* A zeroed selection is the whole input. */
struct selection {
	span_list cpus, tids;
	const char *time; /* as it was typed; or NULL */
	/* The input's clock decides which unit the user meant. */
	struct number_span ticks, nanoseconds;
};

/* Adds a list such as "0,2-3". */
bool span_list_add(span_list *list, const char *text);
/* Takes "START,STOP", of which either may be empty. */
bool selection_set_time(struct selection *selection, const char *text);
void selection_free(struct selection *selection);

static inline bool selection_narrows(const struct selection *selection)
{
	return selection->cpus.count || selection->tids.count || selection->time;
}

bool selection_has_track(const struct selection *selection, const struct track *track,
			 const struct trace_clock *clock);
/* A gap that has no track is in every selection, because it may have hidden any part. */
bool selection_has_event(const struct selection *selection, const struct event *event,
			 const struct trace_clock *clock);

#endif
