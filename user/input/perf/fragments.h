/* SPDX-License-Identifier: MIT */
/*
 * A sink restarts each time that it is enabled or drained. We call the trace of one such run a
 * fragment, and an AUX record gives its position in the AUX ring. This file turns those records
 * into a queue of trace and gaps.
 */
#ifndef INPUT_PERF_FRAGMENTS_H
#define INPUT_PERF_FRAGMENTS_H

#include "input/perf/survey.h"
#include "perf/shared_sink.h"

/* A piece of trace, or a gap if @extent is empty. */
struct perf_piece {
	struct perf_extent extent;
	bool formatted, restart;
	bool wrapped; /* a GAP_WRAP has been queued before it */
	bool lost_start;
	bool unannounced; /* no AUX record covers it, so it may be only padding */
	s32 cpu, tid;
	u64 since; /* the sequence number of the record at which it started */
	enum gap_reason reason;
	u64 lost, time;
};

struct perf_fragments {
	const struct perf_survey *survey;
	struct table rings;
	struct perf_span *undrained; /* the trace that is still in a sink that several CPUs share */
	struct shared_sinks sinks;
	bool has_snapshots;
	VEC(struct perf_piece) queue; /* for the reader to empty */
};

void perf_fragments_init(struct perf_fragments *fragments, const struct perf_survey *survey);
void perf_fragments_free(struct perf_fragments *fragments);

void perf_fragments_apply(struct perf_fragments *fragments, const struct perf_record *record,
			  u64 now);
/* Queues the trace that no AUX record covers, and the gaps that apply to the whole file. */
void perf_fragments_finish(struct perf_fragments *fragments);

#endif
