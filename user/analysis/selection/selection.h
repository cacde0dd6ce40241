/* SPDX-License-Identifier: MIT */
/* The user's choice of a part of an input: by time, CPU, process, thread and call. */
#ifndef ANALYSIS_SELECTION_SELECTION_H
#define ANALYSIS_SELECTION_SELECTION_H

#include "analysis/thread_key.h"

struct number_span {
	u64 first, last;
};

typedef VEC(struct number_span) span_list; /* an empty list matches everything */

/* A time or a duration as it was typed. Without a unit, the input decides what it means. */
struct typed_time {
	bool given;
	bool is_count; /* it has neither a fraction nor a unit */
	u64 count;
	u64 nanoseconds; /* by its unit, or else as seconds */
};

/* One call of the functions that have a certain name. */
struct call_id {
	struct thread_key thread;
	u32 number; /* among the thread's calls of them, from 1 */
};

struct call_choice {
	char *function; /* NULL if the selection is not by call */
	enum {
		CALLS_ALL,
		CALL_NUMBERED,
		CALL_LAST,
		CALL_SLOWEST
	} which;
	u64 number;
	/* Set by find_call(). Without it, calls are numbered in the order of the events. */
	struct call_id found;
};

/* A zeroed selection is the whole input. */
struct selection {
	span_list cpus, pids, tids;
	const char *time; /* as it was typed; or NULL */
	struct typed_time start, stop;
	bool untimed; /* whole numbers in @time count instructions, even with timestamps */
	struct call_choice within;
};

/* These return false if @text is malformed. */

/* Adds a list such as "0,2-3". */
bool span_list_add(span_list *list, const char *text);
/* Takes a number as any command prints it, such as 1500, ~1.25, 1.25 s or 40us. */
bool typed_time_parse(struct typed_time *time, const char *text);
/* Takes "START,STOP", of which either may be empty. */
bool selection_set_time(struct selection *selection, const char *text);
/* Takes FUNCTION, FUNCTION#N, FUNCTION#last or FUNCTION#slowest. */
bool selection_set_within(struct selection *selection, const char *text);
void selection_free(struct selection *selection);

/* Whether it chooses by more than the CPU, which a trace's own bytes cannot be cut by. */
static inline bool selection_needs_decoding(const struct selection *selection)
{
	return selection->pids.count || selection->tids.count || selection->time ||
	       selection->within.function;
}

static inline bool selection_narrows(const struct selection *selection)
{
	return selection->cpus.count || selection_needs_decoding(selection);
}

static inline bool number_span_has(struct number_span span, u64 number)
{
	return number >= span.first && number <= span.last;
}

/* An unknown @number, which is negative, is only in the empty list. */
bool span_list_has(const span_list *list, s32 number);

/* The chosen times, for an input that has no clock. None is chosen if they have a unit. */
struct number_span selection_counts(const struct selection *selection);
/* The chosen times, for an input whose clock showed @seen at some point. */
struct number_span selection_nanoseconds(const struct selection *selection, u64 seen);

#endif
