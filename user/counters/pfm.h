/* SPDX-License-Identifier: MIT */
/* libpfm4's PMUs and events. The library is large, so it is loaded on first use. */
#ifndef COUNTERS_PFM_H
#define COUNTERS_PFM_H

#include "counters/event.h"

struct pfm_pmu {
	const char *name, *description;
	bool present; /* in this machine */
	bool uncore;
	bool generic; /* it only renames Linux's own events */
	int first_event;
};

struct pfm_pmus {
	VEC(struct pfm_pmu) list;
	const char *missing; /* if there are none, why */
};

typedef void pfm_name_fn(void *context, const char *name, const char *description);

const struct pfm_pmus *pfm_pmus_get(void);
const struct pfm_pmu *pfm_pmu_find(const char *name);
/* Allows encoding for PMUs that this machine lacks. Call it first. It uses setenv(). */
void pfm_allow_absent(void);

/* Visits each event as NAME, or as NAME.UMASK for each of its unit masks. */
void pfm_for_each(const struct pfm_pmu *pmu, pfm_name_fn *visit, void *context);
/* Whether @pmu has the event that @text begins with, whatever its masks and qualifiers. */
bool pfm_has(const struct pfm_pmu *pmu, const char *text);
/* Returns 0, -ENOENT, or -EINVAL for a bad mask or qualifier. Accepts FreeBSD's names too. */
int pfm_encode(const struct pfm_pmu *pmu, const char *text, struct perf_event_attr *attr,
	       struct error *err);

#endif
