/* SPDX-License-Identifier: MIT */
/* Counts of events by CPU or thread, over one or more runs, and the ratios between them. */
#ifndef ANALYSIS_COUNTS_H
#define ANALYSIS_COUNTS_H

#include "counters/event.h"
#include "tracetool/pmc.h"

/* Statistics over one value from each run. A long double holds any count exactly. */
struct spread {
	u32 count;
	long double mean, squares, least, most;
};

/* The sample's standard deviation; zero for one value. */
double spread_deviation(const struct spread *spread);

enum figure_state {
	FIGURE_ABSENT, /* the event is not counted there, as on another package's CPU */
	FIGURE_EXACT,
	FIGURE_MULTIPLEXED, /* an estimate, scaled up from part of the time */
	FIGURE_UNSCHEDULED, /* it never had a counter */
	FIGURE_NOT_RUN,	    /* no target was on a CPU */
};

/* The count of one event on one CPU or thread, or in total. */
struct figure {
	bool present;
	u64 raw, enabled, running; /* sums over the runs */
	struct spread count;	   /* over the runs in which the event was counted */
	/* These two are for the current run. */
	long double estimate;
	bool counted;
};

enum figure_state figure_state(const struct figure *figure);
const char *figure_state_name(enum figure_state state);

static inline bool figure_is_known(const struct figure *figure)
{
	return figure->count.count;
}

enum counts_view {
	COUNTS_TOTAL,
	COUNTS_PER_CPU,
	COUNTS_PER_THREAD,
};

struct counts_place {
	s32 id;		       /* the CPU or the thread */
	char name[16];	       /* the thread's, safe to print */
	struct figure *events; /* as many as there are events */
};

struct counts {
	const struct pmc_events *events;
	enum counts_view view;
	VEC(struct counts_place) places; /* empty for COUNTS_TOTAL */
	struct counts_place total;
	struct spread elapsed; /* nanoseconds */
};

void counts_init(struct counts *counts, const struct pmc_events *events, enum counts_view view);
/*
 * Returns the CPU or thread with this @index, which is the same in every run. The first call for
 * each index must come in ascending order.
 */
struct counts_place *counts_place(struct counts *counts, size_t index);
/* Adds to the run's total, and to @place unless that is NULL. */
void counts_add(struct counts *counts, struct counts_place *place, size_t event,
		const struct tracetool_pmc_count *count);
void counts_end_run(struct counts *counts, u64 elapsed);
void counts_free(struct counts *counts);

struct ratio {
	double value;
	const char *unit; /* NULL if there is none to show */
	bool estimated;
};

/* Returns the usual derived metric for @event, such as instructions per cycle. */
struct ratio counts_ratio(const struct counts *counts, const struct counts_place *place,
			  size_t event);

#endif
