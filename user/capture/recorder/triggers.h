/* SPDX-License-Identifier: MIT */
/* The events that make the flight recorder save its window. Only the first one fires. */
#ifndef CAPTURE_RECORDER_TRIGGERS_H
#define CAPTURE_RECORDER_TRIGGERS_H

#include <limits.h>

#include "base/error.h"
#include "capture/recorder/watch_shared.h"

/* A zeroed structure has no triggers. */
struct triggers {
	bool crash, exit, signal;
	struct function_trigger {
		char name[PATH_MAX]; /* FUNCTION or FUNCTION@FILE */
		u64 limit;	     /* in nanoseconds; zero to fire on entry */
	} functions[WATCH_FUNCTIONS_MAX];
	unsigned int function_count;
};

/* @spec is crash, exit, signal, FUNCTION or FUNCTION>DURATION. */
int triggers_add(struct triggers *triggers, const char *spec, struct error *err);

static inline bool triggers_any(const struct triggers *triggers)
{
	return triggers->crash || triggers->exit || triggers->signal || triggers->function_count;
}

static inline bool triggers_any_duration(const struct triggers *triggers)
{
	for (unsigned int i = 0; i < triggers->function_count; i++)
		if (triggers->functions[i].limit)
			return true;
	return false;
}

#endif
