/* SPDX-License-Identifier: MIT */
/* Finds out what the kernel can count. This uses perf_event_open() with either backend. */
#ifndef COUNTERS_PROBE_H
#define COUNTERS_PROBE_H

#include "counters/event.h"

typedef VEC(const struct pmc_event *) event_set;

/* False only if the kernel says that it lacks the event. A permission error proves nothing. */
bool probe_exists(const struct pmc_event *event);
/* Fails with -ENOSPC if @events cannot all have a hardware counter at once. */
int probe_fit(const event_set *events, struct error *err);
/* Returns the number of general-purpose counters of a core PMU, or zero if it is unknown. */
unsigned int probe_counters(const struct pmu *pmu);
/* Explains the errno with which the kernel refused @event, and returns a negative errno. */
int event_refused(const struct pmc_event *event, int error, struct error *err);
/* The same for an event that can be counted, but not sampled with its branches. */
int branches_refused(const struct pmc_event *event, struct error *err);

#endif
