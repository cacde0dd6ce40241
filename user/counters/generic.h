/* SPDX-License-Identifier: MIT */
/* Linux's generic events, on this machine's PMUs. */
#ifndef COUNTERS_GENERIC_H
#define COUNTERS_GENERIC_H

#include "counters/event.h"
#include "perf/generic_events.h"

/* Adds the parts of @name to @event. False if it is not one of these. */
bool generic_encode(const char *name, struct pmc_event *event);

#endif
