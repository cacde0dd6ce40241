/* SPDX-License-Identifier: MIT */
/* The events that every protocol is decoded into. */
#ifndef DECODE_EVENT_H
#define DECODE_EVENT_H

#include "decode/flow/paths.h"
#include "input/input.h"

enum event_kind {
	EVENT_RANGE,
	EVENT_TARGET,	 /* execution continues at @value, an address that the trace supplied */
	EVENT_EXCEPTION, /* of type @number; @value is its return address, or NO_ADDRESS */
	EVENT_EXCEPTION_RETURN, /* the last branch was an exception return, whatever its encoding */
	EVENT_STOP,		/* trace stops; later events do not continue from earlier ones */
	EVENT_START,
	EVENT_CONTEXT,
	EVENT_TIMESTAMP,       /* @value is the time of the latest range or exception */
	EVENT_CYCLES,	       /* @value more cycles, up to the latest range or exception */
	EVENT_SIGNAL,	       /* the trace unit's events, as a mask in @number */
	EVENT_INSTRUMENTATION, /* @value, written at exception level @number */
	EVENT_TRANSACTION,     /* @number is an enum transaction */
	EVENT_GAP,
	/*
	 * Sent only if decode_options.runs is set. It stands for @number ranges, none of them
	 * suspect. The first is @block, and each bit of @value is the atom that selects the next in
	 * block->next.
	 */
	EVENT_RUN,
	/*
	 * Sent only if decode_options.sink is set. It stands for the ranges and targets of @number
	 * paths in a row from the address @value, and for the timestamps among them.
	 */
	EVENT_PATHS,
	/* Sent only if decode_options.sideband is set. */
	EVENT_SAMPLE,
	EVENT_SWITCH,
	EVENT_WAIT, /* it comes as soon as it is read, and so before its place in the trace */
	EVENT_KIND_COUNT
};

#define NO_ADDRESS UINT64_MAX

enum exception_class {
	EXCEPTION_IS_CALL, /* SVC, HVC or SMC */
	EXCEPTION_IS_FAULT,
	EXCEPTION_IS_INTERRUPT,
};

/* The instructions of a failed transaction ran, and were rolled back. */
enum transaction {
	TRANSACTION_START,
	TRANSACTION_COMMIT,
	TRANSACTION_FAILURE
};

/* The thread that is running, its exception level, and the code that it can see. */
struct runner {
	struct code code;
	const struct thread *thread; /* NULL if the input does not describe it */
	s32 tid;		     /* or NO_TID */
	u8 el;
};

enum time_quality {
	TIME_UNKNOWN,
	TIME_INTERPOLATED, /* between timestamps, in proportion to instructions */
	TIME_EXACT,
};

/* A cycle count that came right after a block of a path. */
struct block_cycles {
	const struct block *block;
	u64 cycles;
};

/* A timestamp, and how many of an event's instructions came before it. That may be negative. */
struct time_point {
	s64 instructions;
	u64 time;
};

/* Returns the time after @instructions, which are more than @from has and no more than @to has. */
static inline u64 time_between(const struct time_point *from, const struct time_point *to,
			       s64 instructions)
{
	if (instructions >= to->instructions)
		return to->time;
	return from->time +
	       (u64)((double)(to->time - from->time) * (double)(instructions - from->instructions) /
		     (double)(to->instructions - from->instructions));
}

/* The state of one source at the time of an event. */
struct track {
	const struct source *source;
	u32 index; /* numbers the sources from 0, so a consumer can index its own state */
	struct runner runner;
	u64 segment_start, segment_end; /* on the recording's clock; zero if they are not known */
	u64 time; /* in timestamp ticks; for a range, that of its last instruction */
	enum time_quality time_quality;
	u64 cycles; /* counted so far */
	u64 held;   /* total nanoseconds for which the recorder has stopped the target */
	u64 losses; /* as in struct time_span. A gap's own event may come earlier or later */
	/*
	 * For an EVENT_RUN or EVENT_PATHS: the time before it, and points to interpolate between.
	 * They never go back in time, and span the whole event. NULL if there are no timestamps.
	 */
	u64 time_before;
	const struct time_point *points;
	bool outside; /* of the pass's selection; the decoder never sets it */
};

/* An event, and what it points to, is valid until the next event is requested. */
struct event {
	enum event_kind kind;
	const struct track *track; /* NULL for sideband, and for a gap of no one source */

	union {
		const struct block *block;
		const struct paths *paths; /* the table for @path_refs */
	};
	bool taken;   /* the range's atom was E */
	bool suspect; /* the code has contradicted the trace, so the range is a guess */

	enum exception_class exception_class;
	u32 number;
	u32 instructions; /* of an EVENT_RUN or EVENT_PATHS */
	u64 value;
	union {
		const struct gap *gap;
		const struct sample *sample;
		const struct context_switch *context_switch;
		const struct wait *wait;
		/* If an EVENT_CYCLES has a @number, it is the sum of that many of these. */
		const struct block_cycles *block_cycles;
		const path_ref *path_refs; /* PATHS_READ_AHEAD more can be read */
	};
};

#define RANGE_EVENTS (BIT(EVENT_RANGE) | BIT(EVENT_RUN) | BIT(EVENT_PATHS))

/* The number of instructions that it shows to have run. A suspect range shows none. */
static inline u32 event_instructions(const struct event *event)
{
	if (event->kind == EVENT_RANGE)
		return event->suspect ? 0 : event->block->instructions;
	return BIT(event->kind) & RANGE_EVENTS ? event->instructions : 0;
}

/* The time before its first instruction, if it has several ranges. */
static inline u64 event_start_time(const struct event *event)
{
	const struct track *track = event->track;
	bool several = event->kind == EVENT_RUN || event->kind == EVENT_PATHS;

	return several && track->points ? track->time_before : track->time;
}

typedef void event_fn(void *context, const struct event *event);

#endif
