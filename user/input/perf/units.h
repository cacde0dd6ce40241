/* SPDX-License-Identifier: MIT */
/* The trace units that a recording describes, and the sinks that they wrote to. */
#ifndef INPUT_PERF_UNITS_H
#define INPUT_PERF_UNITS_H

#include "input/perf/records.h"

struct perf_units {
	VEC(struct perf_unit) all;
	u32 pmu_type;
	bool has_hardware_ids;
	bool timestamps_are_virtual; /* so TIME_CONV converts them */
	struct guests guests;
	struct table cpus, buffers;
	VEC(struct source) announced; /* for the reader to pass on */
};

void perf_units_init(struct perf_units *units);
void perf_units_free(struct perf_units *units);

/* From an AUXTRACE_INFO record of CoreSight's, and from an AUX_OUTPUT_HW_ID record. */
int perf_units_describe(struct perf_units *units, const struct perf_record *record,
			struct error *err);
int perf_units_identify(struct perf_units *units, const struct perf_record *record,
			struct error *err);

/*
 * Returns the buffer that @cpu, or NO_CPU, wrote to. A new buffer adds its sources to @announced.
 */
u32 perf_units_buffer(struct perf_units *units, s32 cpu, bool formatted);
/* Returns an allocated array with a source for each unit. Their buffers are not set. */
struct source *perf_units_sources(const struct perf_units *units);
/* The trace ID of @cpu, and its sink or zero. False if the recording does not describe it. */
bool perf_units_route(const struct perf_units *units, s32 cpu, u8 *trace_id, u32 *sink);

#endif
