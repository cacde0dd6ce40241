/* SPDX-License-Identifier: MIT */
/* The kinds of event name that event_parse() tries, besides those that sysfs defines. */
#ifndef COUNTERS_ENCODE_H
#define COUNTERS_ENCODE_H

#include "counters/event.h"
#include "perf/generic_events.h"

/* Adds the parts of a generic event, such as cycles. Returns false if @name is not one. */
bool generic_encode(const char *name, struct pmc_event *event);
/* @text is [PMU::]EVENT[:MASK...][:QUALIFIER...]. Adds its parts, or fails as event_parse(). */
int vendor_encode(const char *text, struct pmc_event *event, struct error *err);

#endif
