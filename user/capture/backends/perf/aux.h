/* SPDX-License-Identifier: MIT */
/*
 * Turns what Linux reports of cs_etm events into a capture's records.
 *
 * Each CPU has a buffer. A TRBE gives that CPU's trace in an AUX record each time that its trace
 * unit stops. A shared sink gives no record until its last CPU stops, and then gives that CPU the
 * trace of them all.
 */
#ifndef CAPTURE_BACKENDS_PERF_AUX_H
#define CAPTURE_BACKENDS_PERF_AUX_H

#include "capture/backends/perf/cs_etm.h"
#include "perf/aux_record.h"
#include "perf/shared_sink.h"

/* The type of an event that says that any task, and not only a target, has come to a CPU. */
#define AUX_ANY_SWITCH UINT32_MAX

/* A perf record, as far as it matters here. */
struct aux_event {
	u64 time;
	u32 type; /* PERF_RECORD_* */
	u32 cpu;  /* an index of the CPUs */
	u64 order;
	s32 pid, tid;		      /* the thread that starts */
	bool arrives;		      /* in a switch; otherwise that thread leaves */
	struct aux_fragment fragment; /* of AUX */
	u64 hw_id;		      /* of AUX_OUTPUT_HW_ID */
	u64 time_before;	      /* of the CPU's previous record */
};

struct aux_cpu {
	struct cs_etm_unit unit;
	const u8 *data; /* NULL if it has no trace unit */
	u32 sink; /* older kernels do not say; their trace IDs all differ, so zero does for all */
	bool identified, announced;
	/* Each is zero if it is not so. */
	u64 running_since, stopped_since;
	u64 undrained_since; /* its sink may hold trace of it */
	u64 disabled_since;  /* Linux disables an event whose trace was cut short */
};

/* Takes a record whose trace, if any, is in a CPU's @data. Its fixed part does not last. */
typedef void aux_emit_fn(void *context, const struct record *record);

struct aux {
	VEC(struct aux_cpu) cpus;
	size_t size;	/* of each one's @data */
	VEC(u32) sinks; /* that are shared, and have given trace */
	struct shared_sinks shared;
	bool any_identified, has_own_sinks;
	bool whole_cpus; /* the events follow no threads */
	u64 starts;
	bool locked;	   /* sink_lock.h prevents a shared sink's losses */
	u64 doubted_since; /* without that lock, trace from then on might be lost; or zero */
	aux_emit_fn *emit;
	void *context;
};

void aux_init(struct aux *aux, aux_emit_fn *emit, void *context);
/* Events come in the order of their times. */
void aux_take(struct aux *aux, const struct aux_event *event);
/* Reports how long @cpu's events were disabled, if they were. */
void aux_resume(struct aux *aux, struct aux_cpu *cpu, u64 time);
/* The sink's lock has failed, at some moment before @time. */
void aux_lose_lock(struct aux *aux, u64 time);
/* When the oldest trace that is still to come began; or else @time. */
u64 aux_oldest(const struct aux *aux, u64 time);
/* After the last record of events that were stopped at @time. */
void aux_finish(struct aux *aux, u64 time);
void aux_free(struct aux *aux);

#endif
