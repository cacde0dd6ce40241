/* SPDX-License-Identifier: MIT */
/*
 * Finds the trace that Linux loses, with no report, in a sink that several CPUs share.
 *
 * A CPU's turn goes through these steps, which are not atomic:
 *
 *	ITRACE_START record
 *	take a reference	the first one resets the sink and starts it
 *	SWITCH records, and the target's code
 *	collect			only with the sole reference: stop the sink and copy its trace
 *	AUX record		with that trace, or empty
 *	drop the reference
 *
 * If two CPUs pass "collect" before either drops its reference, the trace so far is lost. A CPU
 * that takes a reference just after another has collected joins a stopped sink: its trace is lost,
 * and the next to collect gets the previous trace again.
 *
 * The order of the records shows when either may have happened, and the trace is then checked
 * against the turns. A turn that stayed in the kernel leaves no trace, so it can look like a loss.
 */
#ifndef BASE_SHARED_SINK_H
#define BASE_SHARED_SINK_H

#include "base/table.h"

struct sink_user {
	s32 cpu;
	/* The caller sets these. A @sink of zero is not known, and may be any. */
	u32 sink;
	u8 trace_id;

	enum {
		TURN_NONE,
		TURN_STARTING, /* it may not have its reference yet */
		TURN_RUNNING,
		TURN_ENDING, /* it may still have its reference */
	} state;
	u32 turns;	   /* that have ended since the sink was last collected */
	bool at_risk;	   /* one of them ended before the sink may first have been reset */
	u64 seen, stopped; /* the numbers of its last record within a turn, and of its last AUX */
	u64 hash;	   /* of the trace that it collected, if that is the sink's latest */
};

struct shared_sinks {
	struct table users;
	u64 records;
};

/* The trace of an AUX record. */
struct sink_trace {
	u64 size;
	/* Copies part of it, or returns false. */
	bool (*read)(const struct sink_trace *trace, u64 offset, u8 *to, size_t size);
};

enum sink_verdict {
	SINK_WHOLE,    /* so far */
	SINK_LOST,     /* turns since the last trace may be missing */
	SINK_REPEATED, /* they are missing, and this is the last trace again */
};

void shared_sinks_init(struct shared_sinks *sinks);
void shared_sinks_free(struct shared_sinks *sinks);
struct sink_user *shared_sinks_user(struct shared_sinks *sinks, s32 cpu);

/* These take ITRACE_START, SWITCH and AUX records, in the order of their times. */
void shared_sinks_start(struct shared_sinks *sinks, struct sink_user *user);
void shared_sinks_switch(struct shared_sinks *sinks, struct sink_user *user);
enum sink_verdict shared_sinks_stop(struct shared_sinks *sinks, struct sink_user *user,
				    const struct sink_trace *trace);

#endif
