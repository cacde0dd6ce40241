/* SPDX-License-Identifier: MIT */
/* A job's events in packed form, for passing from the decoding thread to the consumer. */
#ifndef DECODE_LOG_H
#define DECODE_LOG_H

#include "decode/event.h"

struct log_entry {
	u8 kind;    /* enum event_kind */
	u8 flag;    /* whether a run is suspect, or an exception's class */
	u16 number; /* the event's number, or how many ranges or paths it has */
	union {
		u32 instructions; /* the total in its ranges or paths */
		u32 offset;	  /* where a start or a context is in the piece */
	};
	union {
		/* EVENT_RANGE holds a run: @block, then block->next for each atom in @value. */
		const struct block *block;
		/* The @times within an EVENT_PATHS, or the @block_cycles of an EVENT_CYCLES. */
		struct {
			u32 first, count;
		} parts;
	};
	u64 value; /* the event's value, or an index into @gaps or @runners */
};

struct log {
	/* If false, only @gaps and @cycles are kept. */
	bool ordered;
	VEC(struct gap) gaps;
	u64 cycles;

	VEC(struct log_entry) entries;
	VEC(struct runner) runners;
	VEC(path_ref) paths;
	VEC(struct time_point) times; /* each is relative to the start of its entry */
	VEC(struct block_cycles) block_cycles;
	size_t block_cycles_logged;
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

static inline bool log_continues(const struct log *log, const struct log_entry *run)
{
	const struct log_entry *last = log->run_next == run->block ? vec_last(&log->entries) : NULL;

	return last && last->kind == EVENT_RANGE && last->flag == run->flag &&
	       last->number + run->number <= RUN_MAX && !block_loads_sp(run->block);
}

/* Adds a run of ranges. @next is the block that would continue it, or NULL. */
static inline void log_run(struct log *log, struct log_entry run, const struct block *next)
{
	run.kind = EVENT_RANGE;
	run.value = bits(run.value, run.number - 1, 0);
	if (log_continues(log, &run)) {
		struct log_entry *last = vec_last(&log->entries);

		last->value |= run.value << last->number;
		last->number += run.number;
		last->instructions += run.instructions;
	} else {
		vec_push(&log->entries, run);
	}
	log->run_next = next;
}

/*
 * Adds the @count paths from @address that the caller has stored after the end of @log->paths.
 * Returns their entry, which may have earlier paths too. The caller adds their instructions to it.
 */
struct log_entry *log_paths(struct log *log, u64 address, size_t count);

static inline void log_path_time(struct log *log, struct log_entry *entry, struct time_point point)
{
	vec_push(&log->times, point);
	entry->parts.count++;
}

void log_gap(struct log *log, const struct gap *gap);
void log_runner(struct log *log, const struct runner *runner, u32 offset);
void log_cycles(struct log *log, u64 cycles);
/* Adds one entry for the @log->block_cycles that have none yet. */
void log_block_cycles(struct log *log);

/* Call this after the last entry. */
void log_finish(struct log *log);
/* Returns about how much memory its entries take. */
size_t log_size(const struct log *log);
/* Empties the log, which can then be used again. */
void log_clear(struct log *log);

#endif
