/* SPDX-License-Identifier: MIT */
/* Opens a target's cs_etm events. */
#ifndef CAPTURE_BACKENDS_PERF_EVENTS_H
#define CAPTURE_BACKENDS_PERF_EVENTS_H

#include "capture/backends/perf/aux.h"
#include "capture/perf_rings.h"

/*
 * Adds a CPU to @aux for each ring, and emits the records that precede all trace. The events are
 * not started yet. The caller must close @rings and free @aux even after a failure.
 */
int perf_events_open(const struct trace_request *request, struct perf_rings *rings, struct aux *aux,
		     struct error *err);
/*
 * Starts to record all context switches on the CPUs that may share a sink, if that is permitted.
 * They show when a CPU has released its sink, which the target's own records do not.
 */
void perf_events_open_switches(struct perf_rings *rings, const struct aux *aux);

#endif
