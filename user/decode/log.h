/* SPDX-License-Identifier: MIT */
/* The events of one job, packed, on their way from the thread that decoded it. */
#ifndef DECODE_LOG_H
#define DECODE_LOG_H

#include "decode/event.h"

#define RUN_MAX 64

struct log_entry {
	u8 kind;    /* enum event_kind */
	u8 flag;    /* a run is suspect; an exception's class */
	u16 number; /* or the length of a run */
	union {
		u32 instructions; /* of a run */
		u32 offset;	  /* of a start or a context, in the stream's piece */
	};
	/* A range entry is a run of them: from @block along its links, an atom of @value each. */
	const struct block *block;
	u64 value; /* or an index into @gaps or @runners */
};

struct log {
	bool ordered; /* otherwise ranges are counted in the cache, and only these are kept: */
	VEC(struct gap) gaps;
	u64 cycles;

	VEC(struct log_entry) entries;
	VEC(struct runner) runners;
	const struct block *run_next; /* where the last run's last link leads */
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

/* @next is the block that the run's last link leads to, or NULL. */
void log_run(struct log *log, struct log_entry run, const struct block *next);
void log_gap(struct log *log, const struct gap *gap);
void log_runner(struct log *log, const struct runner *runner, u32 offset);
void log_cycles(struct log *log, u32 cycles);

/* Leaves it empty and usable. */
void log_clear(struct log *log);

#endif
