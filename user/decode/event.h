/* SPDX-License-Identifier: MIT */
/* What every protocol is decoded into. */
#ifndef DECODE_EVENT_H
#define DECODE_EVENT_H

#include "decode/flow/block.h"
#include "input/input.h"

enum event_kind {
	EVENT_RANGE,
	EVENT_TARGET,		/* execution goes on at @value, which the code alone did not tell */
	EVENT_EXCEPTION,	/* of type @number; @value is its return address, or NO_ADDRESS */
	EVENT_EXCEPTION_RETURN, /* the last branch was one, whatever its encoding */
	EVENT_STOP,		/* what follows, if anything, does not continue what came before */
	EVENT_START,
	EVENT_CONTEXT,
	EVENT_TIMESTAMP,       /* of the latest range or exception */
	EVENT_CYCLES,	       /* @value more of them, up to the latest range or exception */
	EVENT_SIGNAL,	       /* the trace unit's events, as a mask in @number */
	EVENT_INSTRUMENTATION, /* @value, written at exception level @number */
	EVENT_TRANSACTION,     /* @number is an enum transaction */
	EVENT_GAP,
	/*
	 * Only with decode_options.runs: @number ranges, from @block along its links, each with
	 * the next bit of @value as its atom. None is suspect.
	 */
	EVENT_RUN,
};

#define NO_ADDRESS UINT64_MAX

enum exception_class {
	EXCEPTION_IS_CALL, /* SVC, HVC or SMC */
	EXCEPTION_IS_FAULT,
	EXCEPTION_IS_INTERRUPT,
};

/* The instructions of a failed transaction ran, and were undone. */
enum transaction {
	TRANSACTION_START,
	TRANSACTION_COMMIT,
	TRANSACTION_FAILURE
};

/* Who is running. */
struct runner {
	struct code code;
	const struct thread *thread; /* NULL if the input does not describe it */
	s32 tid;		     /* or NO_TID */
	u8 el;
};

enum time_quality {
	TIME_UNKNOWN,
	TIME_INTERPOLATED, /* by instructions, between timestamps */
	TIME_EXACT,
};

/* One source, as of one of its events. */
struct track {
	const struct source *source;
	u32 index; /* from 0, for a consumer's own state */
	struct runner runner;
	u64 time; /* in timestamp ticks; of a range's last instruction */
	enum time_quality time_quality;
	u64 cycles; /* counted so far */
	u64 held;   /* nanoseconds for which the recorder has held the target so far */
	/* Of an EVENT_RUN, for the times within it. */
	u64 run_start, run_instructions;
};

/* It and its block and gap are valid until the next is asked for. */
struct event {
	enum event_kind kind;
	const struct track *track; /* NULL for a gap that belongs to no one source */

	const struct block *block;
	bool taken;   /* the range's atom was E */
	bool suspect; /* the code has contradicted the trace, so the range is a guess */

	enum exception_class exception_class;
	u32 number;
	u64 value;
	const struct gap *gap;
};

#endif
