/* SPDX-License-Identifier: MIT */
/* Counts or samples events for a target, with one counter per event for each CPU, thread or
 * process. */
#ifndef COUNTERS_COUNTING_H
#define COUNTERS_COUNTING_H

#include "counters/library.h"
#include "target/target.h"

struct counting_options {
	struct pmc_events events;
	enum tracetool_pmc_backend backend;
	/* To take samples: the mode, period and flags of each counter, and the session's buffer. */
	struct tracetool_pmc_options sampling;
	size_t buffer_size;
	bool per_thread;
	bool no_children; /* threads are followed, but not new processes */
};

/* The value of one counter. */
struct counter_value {
	size_t place; /* the index of its CPU, thread or process, in order of appearance */
	s32 id;	      /* the ID of that CPU, thread or process */
	const char *name;
	size_t event;
	struct tracetool_pmc_count count;
};

typedef void counter_value_fn(void *context, const struct counter_value *value);

/* A command is counted from its exec. Other targets are counted from counting_run(). */
struct counting *counting_open(const struct counting_options *options, const struct target *target,
			       struct error *err);
int counting_run(struct counting *counting, bool running, struct error *err);
/* Passes @take each counter's total or, without @total, its change since the last such call. */
int counting_read(struct counting *counting, bool total, counter_value_fn *take, void *context,
		  struct error *err);
/* For reading samples. counting_event_of() gives the index of the event with a sample's @id. */
struct tracetool_pmc_session *counting_session(const struct counting *counting);
size_t counting_event_of(const struct counting *counting, u32 id);
/* @counting may be NULL. */
void counting_close(struct counting *counting);

#endif
