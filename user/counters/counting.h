/* SPDX-License-Identifier: MIT */
/* Counts events for a target: a counter for each event, at each CPU or thread that is told apart.
 */
#ifndef COUNTERS_COUNTING_H
#define COUNTERS_COUNTING_H

#include "counters/library.h"
#include "target/target.h"

struct counting_options {
	struct pmc_events events;
	enum tracetool_pmc_backend backend;
	bool per_thread;
	bool no_children; /* threads are followed, but not new processes */
};

/* One counter's progress. */
struct counted {
	size_t place; /* numbered from zero, in the order that they began */
	s32 id;	      /* of the place's CPU, thread or process */
	const char *name;
	size_t event;
	struct tracetool_pmc_count count;
};

typedef void counted_fn(void *context, const struct counted *counted);

/* Counts a command from its exec, and anything else from counting_run(). */
struct counting *counting_open(const struct counting_options *options, const struct target *target,
			       struct error *err);
int counting_run(struct counting *counting, bool running, struct error *err);
/* Gives what each counter has counted in all, or else since the last call of that kind. */
int counting_read(struct counting *counting, bool in_all, counted_fn *take, void *context,
		  struct error *err);
void counting_close(struct counting *counting);

#endif
