/* SPDX-License-Identifier: MIT */
/* Opens one kind of perf event on a whole target. */
#ifndef CAPTURE_PERF_RINGS_H
#define CAPTURE_PERF_RINGS_H

#include "perf/rings.h"
#include "target/target.h"

/*
 * Adds a ring with the events of @cpu, disabled, or returns -1 with errno set. It overrides the
 * enabling, inheritance and clock in @attr. Every record ends with its timestamp.
 */
int perf_rings_add(struct perf_rings *rings, const struct perf_event_attr *attr,
		   const struct target *target, s32 cpu);
/* Enables the events, unless the target's exec will. */
void perf_rings_start(struct perf_rings *rings, const struct target *target);

#endif
