/* SPDX-License-Identifier: MIT */
/*
 * Finds the trace that Linux loses, with no report, in a sink that several CPUs share.
 *
 * A CPU's turn goes through these steps, which are not atomic:
 *
 *	ITRACE_START record
 *	take a reference	the first one resets the sink and starts it
 *	the targets' code, and the records of their switches
 *	collect			only with the sole reference: stop the sink and copy its trace
 *	AUX record		only if that gave any
 *	drop the reference
 *
 * If two CPUs pass "collect" before either drops its reference, the trace so far is lost. A CPU
 * that takes a reference just after another has collected joins a stopped sink: its trace is lost,
 * and the next to collect gets the previous trace again.
 *
 * So each turn must be shown to be safe, by the order of the records or by the trace. A turn that
 * stayed in the kernel leaves no trace, and can therefore look like a loss.
 */
#ifndef PERF_SHARED_SINK_H
#define PERF_SHARED_SINK_H

#include "base/table.h"
#include "perf/sink_trace.h"

struct sink_user {
	s32 cpu;
	/* The caller sets these. A @sink of zero is not known, and may be any. */
	u32 sink;
	u8 trace_id;

	size_t turn; /* the index of its latest turn plus one, or zero */
	s32 thread;  /* the last thread to run in that turn */
	u64 hash;    /* of the trace that it collected, if that is the sink's latest */
};

struct shared_sinks {
	struct table users;
	VEC(struct sink_turn) turns; /* not yet checked, in order of starting */
	u64 records;
	bool over_limit; /* turns in doubt were forgotten, for lack of room */
};

enum sink_verdict {
	SINK_WHOLE,
	SINK_LOST,     /* turns since the last trace may be missing */
	SINK_REPEATED, /* turns are missing, and this is a copy of the previous trace */
};

void shared_sinks_init(struct shared_sinks *sinks);
void shared_sinks_free(struct shared_sinks *sinks);
struct sink_user *shared_sinks_user(struct shared_sinks *sinks, s32 cpu);

/* Pass records to these in time order. Only _start() and _collect() are required. */
void shared_sinks_start(struct shared_sinks *sinks, struct sink_user *user, s32 tid);
/* A record that is written within a turn, such as a target's switch. */
void shared_sinks_run(struct shared_sinks *sinks, struct sink_user *user, s32 tid);
/* Like shared_sinks_run(), for a context switch record that has no CPU. */
void shared_sinks_switch(struct shared_sinks *sinks, s32 tid, bool out);
/* Another task now has the CPU. That ends the turn, unless the task turns out to be a target. */
void shared_sinks_leave(struct shared_sinks *sinks, struct sink_user *user);
/* An AUX record with trace. */
enum sink_verdict shared_sinks_collect(struct shared_sinks *sinks, struct sink_user *user, s32 tid,
				       const struct sink_trace *trace);
/* After the last record: judges the turns that nobody collected. */
enum sink_verdict shared_sinks_finish(struct shared_sinks *sinks);

#endif
