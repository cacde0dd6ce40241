/* SPDX-License-Identifier: MIT */
/* A job's events in packed form, for passing from the decoding thread to the consumer. */
#ifndef DECODE_LOG_H
#define DECODE_LOG_H

#include "decode/event.h"

#define RUN_MAX 64

struct log_entry {
	u8 kind;    /* enum event_kind */
	u8 flag;    /* whether a run is suspect, or an exception's class */
	u16 number; /* the event's number, or the count of ranges in a run */
	union {
		u32 instructions; /* the total in a run */
		u32 offset;	  /* where a start or a context is in the piece */
	};
	/* EVENT_RANGE holds a run of ranges: @block, then block->next for each atom in @value. */
	const struct block *block;
	u64 value; /* the event's value, or an index into @gaps or @runners */
};

struct log {
	/* If false, ranges are counted in the cache, and only @gaps and @cycles are kept. */
	bool ordered;
	VEC(struct gap) gaps;
	u64 cycles;

	VEC(struct log_entry) entries;
	VEC(struct runner) runners;
	const struct block *run_next; /* the block that would continue the last run */
};

static inline void log_add(struct log *log, struct log_entry entry)
{
	if (log->ordered)
		vec_push(&log->entries, entry);
}

static inline void log_value(struct log *log, enum event_kind kind, u32 number, u64 value)
{
	log_add(log, (struct log_entry){ .kind = kind, .number = number, .value = value });
}

/* Adds a run of ranges. @next is the block that would continue it, or NULL. */
void log_run(struct log *log, struct log_entry run, const struct block *next);
void log_gap(struct log *log, const struct gap *gap);
void log_runner(struct log *log, const struct runner *runner, u32 offset);
void log_cycles(struct log *log, u32 cycles);

/* Empties the log, which can then be used again. */
void log_clear(struct log *log);

#endif
