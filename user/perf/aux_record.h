/* SPDX-License-Identifier: MIT */
/* What Linux's AUX records mean, both while recording and in a perf.data. */
#ifndef PERF_AUX_RECORD_H
#define PERF_AUX_RECORD_H

#include "perf/records.h"

/* What a sink wrote between a start and a stop. */
struct aux_fragment {
	u64 start, size; /* in the AUX ring, as an offset that never wraps */
	bool formatted;	 /* it is frames from a sink that CPUs may share, and not one CPU's trace */
	bool snapshot;	 /* the ring overwrites itself */
	bool disabled;	 /* Linux has disabled the event */
	bool restarted;	 /* the sink's interrupt has started it again */

	bool wrapped;	 /* the sink overwrote the trace before this */
	bool ring_full;	 /* the trace after this had no room */
	bool sink_full;	 /* the sink filled, and stopped for a while */
	bool sink_error; /* it has holes */
};

/* @has_frames says whether this type of AUX data can have frames at all. */
static inline struct aux_fragment aux_fragment_of(const struct perf_aux *record, bool has_frames)
{
	u64 flags = record->flags, format = flags & PERF_AUX_FLAG_PMU_FORMAT_TYPE_MASK;
	struct aux_fragment fragment = {
		.start = record->offset,
		.size = min(record->size, UINT64_MAX - record->offset),
		.formatted = has_frames && format != PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW,
		.snapshot = flags & PERF_AUX_FLAG_OVERWRITE,
		.disabled = flags & PERF_AUX_FLAG_TRUNCATED,
		.sink_full = flags & PERF_AUX_FLAG_COLLISION,
		.sink_error = flags & PERF_AUX_FLAG_PARTIAL,
	};

	/* In snapshot mode the offset is that of the end. */
	if (fragment.snapshot) {
		fragment.size = min(record->size, record->offset);
		fragment.start -= fragment.size;
	}
	/* An ETR or ETF keeps the newest trace when there is too much, and a TRBE the oldest. */
	fragment.wrapped = fragment.disabled && fragment.formatted && record->size;
	fragment.ring_full = fragment.disabled && !fragment.wrapped;
	fragment.restarted = fragment.sink_full && !fragment.disabled;
	return fragment;
}

/* The value of cs_etm's AUX_OUTPUT_HW_ID record. */
struct cs_etm_id {
	u8 version; /* only zero is known */
	u8 trace_id;
	u32 sink; /* zero if the kernel is too old to say */
};

static inline struct cs_etm_id cs_etm_id_of(u64 value)
{
	bool names_sink = bits(value, 59, 56);

	return (struct cs_etm_id){ bits(value, 63, 60), bits(value, 6, 0),
				   names_sink ? bits(value, 39, 8) : 0 };
}

#endif
