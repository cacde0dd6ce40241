/* SPDX-License-Identifier: MIT */
/* Encodes a processor's own event names with libpfm4, for this machine's PMUs. */
#ifndef COUNTERS_VENDOR_H
#define COUNTERS_VENDOR_H

#include "counters/event.h"

/* @text is [PMU::]EVENT[:MASK...][:QUALIFIER...]. Adds its parts, or fails as event_parse(). */
int vendor_encode(const char *text, struct pmc_event *event, struct error *err);

#endif
