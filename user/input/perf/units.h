/* SPDX-License-Identifier: MIT */
/* The trace units that a recording describes, and the sinks that they wrote to. */
#ifndef INPUT_PERF_UNITS_H
#define INPUT_PERF_UNITS_H

#include "input/perf/records.h"
#include "perf/aux_record.h"

struct perf_units;

/* One type of AUX data. survey.c has the table of them. */
struct aux_type {
	u32 number; /* in AUXTRACE_INFO */
	/* Adds at least one unit, from an AUXTRACE_INFO record. */
	int (*describe)(struct perf_units *units, const struct perf_record *record,
			struct error *err);
	/* Takes an AUX_OUTPUT_HW_ID record. This method is optional. */
	int (*identify)(struct perf_units *units, const struct perf_record *record,
			struct error *err);
	bool has_frames; /* unless an AUX record says that its data is raw */
	u8 padding;	 /* the byte with which the driver aligns a fragment */
};

struct perf_unit {
	struct source source; /* without a name or a buffer */
	bool identified;      /* the trace ID is from the kernel, and is not perf's guess */
	u32 sink;	      /* or zero */
};

struct perf_units {
	const struct aux_type *type; /* NULL if there are no units */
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

void perf_units_add(struct perf_units *units, const struct source *source);
/* Returns NULL if the recording does not describe @cpu. */
struct perf_unit *perf_units_of_cpu(const struct perf_units *units, s32 cpu);

/*
 * Returns the buffer that @cpu, or NO_CPU, wrote to. A new buffer adds its sources to @announced.
 */
u32 perf_units_buffer(struct perf_units *units, s32 cpu, bool formatted);

#endif
