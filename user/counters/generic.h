/* SPDX-License-Identifier: MIT */
/* Encodes Linux's generic events, such as cycles, for this machine's PMUs. */
#ifndef COUNTERS_GENERIC_H
#define COUNTERS_GENERIC_H

#include "counters/event.h"
#include "perf/generic_events.h"

/* Adds the parts of @name to @event. Returns false if @name is not a generic event. */
bool generic_encode(const char *name, struct pmc_event *event);

#endif
