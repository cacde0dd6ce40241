/* SPDX-License-Identifier: MIT */
/* Scans the formatter frames of an AUX record, without decoding the trace. */
#ifndef PERF_SINK_TRACE_H
#define PERF_SINK_TRACE_H

#include "base/vec.h"

#define SINK_TRACE_IDS 128

struct sink_trace {
	u64 size;
	/* Copies part of it, or returns false. */
	bool (*read)(const struct sink_trace *trace, u64 offset, u8 *to, size_t size);
};

/* The bytes after the A-sync with which a trace unit started. They include the first context. */
struct trace_start {
	u8 size;
	u8 bytes[31];
};

typedef VEC(struct trace_start) start_list;

/*
 * Adds at most @limit starts for each trace ID. It may miss a start, but never adds a periodic
 * sync.
 */
void sink_trace_find_starts(const struct sink_trace *trace, start_list starts[SINK_TRACE_IDS],
			    size_t limit);
bool trace_start_names(const struct trace_start *start, s32 tid);
/* Hashes the trace's size and first bytes. Returns zero if it cannot be read. */
u64 sink_trace_hash(const struct sink_trace *trace);

#endif
