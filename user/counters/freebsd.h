/* SPDX-License-Identifier: MIT */
/* Translates FreeBSD's names for Nehalem and Westmere events into libpfm4's. */
#ifndef COUNTERS_FREEBSD_H
#define COUNTERS_FREEBSD_H

#include "base/types.h"

/* An event that libpfm4 lacks, or encodes differently. */
struct freebsd_event {
	const char *name;
	u8 pmus;
	u8 event, umask;
	const char *description;
};

/* Whether libpfm4's PMU @pmu is a Nehalem or Westmere PMU, and whether it is the uncore. */
bool freebsd_knows(const char *pmu);
bool freebsd_is_uncore(const char *pmu);

/* Iterates over such events of @pmu. Pass NULL to get the first. */
const struct freebsd_event *freebsd_next(const char *pmu, const struct freebsd_event *event);

/*
 * Returns libpfm4's name for @text, to free(). If *@own is set, the name is of a substitute event
 * with the same qualifiers, and the caller must replace its event code and umask.
 */
char *freebsd_translate(const char *pmu, const char *text, const struct freebsd_event **own);

#endif
