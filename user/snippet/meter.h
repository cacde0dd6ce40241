/* SPDX-License-Identifier: MIT */
/* The counters that the child reads around each run. */
#ifndef SNIPPET_METER_H
#define SNIPPET_METER_H

#include "counters/event.h"
#include "snippet/plan.h"

struct meter_counter {
	const struct pmc_event *event;
	struct perf_event_attr attr;
	int cpu; /* of an uncore counter; -1 for one of the child's own */
	unsigned int group, position;
};

struct meter {
	VEC(struct meter_counter) counters;
	unsigned int groups;
	const struct pmc_event *estimated; /* cycles, if there is no counter for them */
};

/* Works out how to count @events on @cpu. Call meter_free() even after a failure. */
int meter_make(struct meter *meter, const struct pmc_events *events, int cpu, struct error *err);
void meter_free(struct meter *meter);

/* Opens the counters for the calling thread. @fds gets the group leaders, then the others. */
int meter_open(const struct meter *meter, int fds[METER_EVENTS_MAX], struct error *err);

/* Whether some group was off the hardware between the two readings. */
bool meter_was_multiplexed(const struct meter *meter, const struct reading *before,
			   const struct reading *after);
u64 meter_count(const struct meter *meter, const struct pmc_event *event,
		const struct reading *reading);

#endif
