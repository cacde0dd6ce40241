/* SPDX-License-Identifier: MIT */
/* Parses event names into perf attributes. docs/counters.md has the syntax. */
#ifndef COUNTERS_EVENT_H
#define COUNTERS_EVENT_H

#include "base/error.h"
#include "base/procfs.h"
#include "perf/abi.h"

#define NO_COUNTERS \
	"this machine has no hardware counters, as is usual in a virtual machine; software events such as cpu-clock work"
#define SPE_COUNTS_NOTHING "%s counts nothing: record it with `tracetool sample`"

/* An event on one PMU. Only the size, type, config and exclude fields of @attr are set. */
struct event_part {
	struct perf_event_attr attr;
	const struct pmu *pmu; /* NULL if sysfs describes none, as for software events */
};

/*
 * An event has a part for each kind of core (big.LITTLE), or for each box of an uncore unit.
 * Its count is the sum of theirs.
 */
struct pmc_event {
	char *name; /* as it was given, safe to print */
	VEC(struct event_part) parts;
	bool uncore;	  /* counted per CPU, never per process */
	bool spe;	  /* it is Arm's statistical profiling, which no counter can take */
	bool has_mode;	  /* the name says whether to count the kernel */
	double scale;	  /* a count times this is in @unit */
	char generic[32]; /* its portable name, such as "cycles", or empty */
	char unit[16];	  /* empty for a plain count */
};

struct pmc_events {
	VEC(struct pmc_event) list;
};

/*
 * Returns 0; -ENOENT for an unknown name, with suggestions in @err; -EOPNOTSUPP for an event of
 * another processor; or -EINVAL. The kernel may still refuse the event when it is opened.
 */
int event_parse(struct pmc_event *event, const char *text, struct error *err);
void event_free(struct pmc_event *event);
DEFINE_FREE(event, struct pmc_event, event_free(it))
/* Returns @text with its qualifiers in libpfm4's form and without :u, :k and :h, to free(). */
char *event_plain_name(const char *text);
/* Adds the events of a list with commas and {groups}, as -e takes it. @events must start zeroed. */
int events_parse(struct pmc_events *events, const char *text, struct error *err);
void events_free(struct pmc_events *events);

/* Whether a thread on @cpu is counted by @part; for uncore, whether to open it on @cpu. */
bool event_part_covers(const struct event_part *part, int cpu);
bool event_covers(const struct pmc_event *event, int cpu);
/* Fails unless each of @events can be counted on one of @cpus at least. */
int events_check_cpus(const struct pmc_events *events, const id_list *cpus, struct error *err);
/* Whether @event is cpu-clock or task-clock, which count nanoseconds. */
bool event_is_clock(const struct pmc_event *event);
/* Adds `:u`, for unprivileged users. Returns false for an uncore event or one with a mode. */
bool event_restrict_to_user(struct pmc_event *event);

#endif
