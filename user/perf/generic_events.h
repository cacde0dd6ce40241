/* SPDX-License-Identifier: MIT */
/* The events that Linux names in the same way on every processor. */
#ifndef PERF_GENERIC_EVENTS_H
#define PERF_GENERIC_EVENTS_H

#include "base/types.h"

struct generic_event {
	char name[32];
	const char *alias; /* or NULL */
	u32 type;
	u64 config;
	const char *description;
	const char *arm_name; /* in sysfs, or NULL */
};

/* Gets the generic event numbered @index, from zero. Returns false after the last. */
bool generic_event_at(size_t index, struct generic_event *generic);
#endif
