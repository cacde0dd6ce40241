/* SPDX-License-Identifier: MIT */
/* Unpacks one stream's logs into events, and gives each event a time. */
#ifndef DECODE_CURSOR_H
#define DECODE_CURSOR_H

#include "decode/threads/pool.h"

/* The instructions up to the next timestamp, over which time is interpolated. */
struct interval {
	bool open;
	bool closed; /* a timestamp was found, and @end is its value */
	u64 start, end;
	u64 earliest;	 /* the timestamp before it, which may be later than @end; or zero */
	u64 done, steps; /* instructions passed so far, and in total */
};

struct cursor {
	struct track track; /* the source's state at @event */
	struct event event; /* the next to be consumed */
	u64 position;
	bool keeps_turn; /* no other source's event has to come before @event */

	struct job *job, *last_job;		     /* the stream's jobs, oldest first */
	const struct log_entry *entry, *entries_end; /* NULL until reading of @job starts */
	const path_ref *paths;			     /* those of the next entry that has any */
	struct log_entry run; /* the ranges of the current run that are still to be loaded */

	bool runs;   /* deliver a run as one EVENT_RUN */
	bool coarse; /* it may keep its turn, since the order among sources is not shown */
	bool timed;
	bool continuous; /* trace has not stopped since the last timestamp */
	struct interval interval;
	VEC(struct time_point) points; /* for @track */
};

void cursor_add_job(struct cursor *cursor, struct job *job);
struct job *cursor_remove_job(struct cursor *cursor);

/* Only cursor_advance() should need these. */
void cursor_pass_time(struct cursor *cursor, u64 instructions);
bool cursor_load_entry(struct cursor *cursor, struct pool *pool);

static inline void cursor_load_range(struct cursor *cursor)
{
	struct log_entry *run = &cursor->run;
	struct event *event = &cursor->event;

	event->block = run->block;
	event->taken = run->value & 1;
	run->value >>= 1;
	if (--run->number)
		run->block = run->block->next[event->taken];
	if (cursor->timed)
		cursor_pass_time(cursor, event->block->instructions);
}

/* Loads the next event. Returns false if the oldest job has no more: the caller then removes it. */
static inline bool cursor_advance(struct cursor *cursor, struct pool *pool)
{
	if (!cursor->run.number)
		return cursor_load_entry(cursor, pool);
	cursor_load_range(cursor);
	return true;
}

#endif
