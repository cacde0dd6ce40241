/* SPDX-License-Identifier: MIT */
/* The events that make the flight recorder save its window. */
#ifndef CAPTURE_RECORDER_TRIGGERS_H
#define CAPTURE_RECORDER_TRIGGERS_H

#include <limits.h>

#include "base/error.h"
#include "capture/recorder/watch_shared.h"
#include "format/ttr.h"

#define TRIGGERS_KEEP_MAX 100

/* A zeroed structure has no triggers. */
struct triggers {
	bool crash, exit, signal;
	struct function_trigger {
		char name[PATH_MAX]; /* FUNCTION or FUNCTION@FILE */
		u64 limit;	     /* in nanoseconds; zero to fire on entry */
	} functions[WATCH_FUNCTIONS_MAX];
	unsigned int function_count;
	bool kernel;	   /* some function is FUNCTION@kernel */
	u64 skip;	   /* how many firings are passed over */
	unsigned int keep; /* how many slow calls are kept; zero if the first ends the recording */
};

/* @spec is crash, exit, signal, FUNCTION or FUNCTION>DURATION. */
int triggers_add(struct triggers *triggers, const char *spec, struct error *err);
/* The TRIGGER record for @hit, apart from the sizes of the window. */
struct ttr_trigger triggers_describe(const struct triggers *triggers, const struct watch_hit *hit);
/* Returns "a call of f took 1.000 ms in thread 1" for a duration trigger's @hit, to free(). */
char *triggers_slow_call_text(const struct triggers *triggers, const struct watch_hit *hit);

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
