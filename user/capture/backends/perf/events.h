/* SPDX-License-Identifier: MIT */
/* Opens a target's cs_etm events. */
#ifndef CAPTURE_BACKENDS_PERF_EVENTS_H
#define CAPTURE_BACKENDS_PERF_EVENTS_H

#include "capture/backends/perf/aux.h"
#include "capture/perf_rings.h"

/*
 * Gives @aux a CPU for each ring, and emits the records that precede all trace. The events are not
 * yet started. Every record ends with its thread and its time. Both are closed after a failure too.
 */
int perf_events_open(const struct trace_request *request, struct perf_rings *rings, struct aux *aux,
		     struct error *err);
/*
 * Starts to record every task's switches on the CPUs that may share a sink, as far as that is
 * allowed. They tell when a CPU has let go of its sink, which a target's own records do not.
 */
void perf_events_open_switches(struct perf_rings *rings, const struct aux *aux);

#endif
