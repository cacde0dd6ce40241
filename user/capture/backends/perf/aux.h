/* SPDX-License-Identifier: MIT */
/*
 * Converts the perf records of cs_etm events to a capture's records.
 *
 * Each CPU has an AUX buffer. With a TRBE, there is an AUX record for the CPU's trace whenever its
 * trace unit stops. With a shared sink, there is none until the last CPU stops, and then that CPU's
 * buffer receives the trace of all of them.
 */
#ifndef CAPTURE_BACKENDS_PERF_AUX_H
#define CAPTURE_BACKENDS_PERF_AUX_H

#include "capture/backends/perf/cs_etm.h"
#include "perf/aux_record.h"
#include "perf/shared_sink.h"

/* The event type for a switch to any task, whether or not it is a target. */
#define AUX_ANY_SWITCH UINT32_MAX

/* The fields of a perf record that are needed here. */
struct aux_event {
	u64 time;
	u32 type; /* PERF_RECORD_* */
	u32 cpu;  /* an index into aux.cpus */
	u64 order;
	s32 pid, tid;		      /* the thread that starts */
	bool arrives;		      /* a switch in; false for a switch out */
	struct aux_fragment fragment; /* of AUX */
	u64 hw_id;		      /* of AUX_OUTPUT_HW_ID */
	u64 time_before;	      /* of the CPU's previous record */
};

struct aux_cpu {
	struct cs_etm_unit unit;
	const u8 *data; /* NULL if it has no trace unit */
	u32 sink;	/* zero on older kernels, where trace IDs are unique across all sinks */
	bool identified, announced;
	/* Each time is zero while the CPU is not in that state. */
	u64 running_since, stopped_since;
	u64 undrained_since; /* its sink may still hold some of its trace */
	u64 disabled_since;  /* Linux disables an event after a truncated AUX record */
};

/* The record's fixed part is valid only during the call. Any trace stays in a CPU's @data. */
typedef void aux_emit_fn(void *context, const struct record *record);

struct aux {
	VEC(struct aux_cpu) cpus;
	size_t size;	/* of each CPU's @data */
	VEC(u32) sinks; /* the shared sinks that have produced trace */
	struct shared_sinks shared;
	bool any_identified, has_own_sinks;
	bool whole_cpus; /* the events are per CPU, and not per thread */
	u64 starts;
	bool locked;	   /* sink_lock.h prevents a shared sink's losses */
	u64 doubted_since; /* trace since then is incomplete if the lock fails; or zero */
	aux_emit_fn *emit;
	void *context;
};

void aux_init(struct aux *aux, aux_emit_fn *emit, void *context);
/* Events must be passed in time order. */
void aux_take(struct aux *aux, const struct aux_event *event);
/* Reports how long @cpu's events were disabled, if they were. */
void aux_resume(struct aux *aux, struct aux_cpu *cpu, u64 time);
/* Reports that the sink lock failed at some point before @time. */
void aux_lose_lock(struct aux *aux, u64 time);
/* Returns the start of the oldest trace that is still in a sink, or @time if that is earlier. */
u64 aux_oldest(const struct aux *aux, u64 time);
/* Call it after the last record. @time is when the events were stopped. */
void aux_finish(struct aux *aux, u64 time);
void aux_free(struct aux *aux);

#endif
