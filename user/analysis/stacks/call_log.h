/* SPDX-License-Identifier: MIT */
/*
 * Every call in the order of their starts, with its duration. That is known only at a call's end,
 * and a function with no symbol is named only at the trace's end. So the calls wait in a file.
 */
#ifndef ANALYSIS_STACKS_CALL_LOG_H
#define ANALYSIS_STACKS_CALL_LOG_H

#include "analysis/stacks/stacks.h"

#define NO_DURATION UINT64_MAX

enum logged_kind {
	LOGGED_CALL,
	LOGGED_ENTERED,	  /* not at its first instruction, so it does not count as a call */
	LOGGED_CONTINUED, /* it began earlier, and is the caller of what follows */
	LOGGED_OUTSIDE,	  /* the same, outside the selection */
	LOGGED_GAP,
};

struct logged_call {
	const struct stack_thread *thread;
	const struct stack_function *function, *caller; /* the latter is NULL if it is not known */
	u64 start, duration;				/* in the unit given by struct calls */
	s32 site;  /* the last byte of the call instruction, from the start of @caller */
	u16 index; /* on the stack */
	u16 depth; /* within the selection */
	u8 kind, gap_reason;
};

struct call_log {
	/* Set these beforehand. */
	u64 depth_max;
	bool keeps_outside;

	int fd;
	u64 written; /* how many calls are in the file */
	VEC(struct logged_call) recent;
	VEC(struct open_calls) threads;
	struct error error; /* of the first write that failed */
};

/* Listens to @stacks. */
int call_log_begin(struct call_log *log, struct stacks *stacks, struct error *err);
/* Call it after stacks_end(). It stops if @take returns false. */
int call_log_read(struct call_log *log, bool (*take)(void *context, const struct logged_call *call),
		  void *context, struct error *err);
void call_log_free(struct call_log *log);

#endif
