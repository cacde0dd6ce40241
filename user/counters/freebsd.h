/* SPDX-License-Identifier: MIT */
/* FreeBSD's spellings of Nehalem's and Westmere's events, as libpfm4 needs them. */
#ifndef COUNTERS_FREEBSD_H
#define COUNTERS_FREEBSD_H

#include "base/types.h"

/* An event that libpfm4 lacks, or encodes as another. */
struct freebsd_event {
	const char *name;
	u8 pmus;
	u8 event, umask;
	const char *description;
};

/* Whether libpfm4's PMU @pmu is one of these, and whether it is their uncore. */
bool freebsd_knows(const char *pmu);
bool freebsd_is_uncore(const char *pmu);

/* The one after @event that @pmu has, or for NULL the first. */
const struct freebsd_event *freebsd_next(const char *pmu, const struct freebsd_event *event);

/*
 * libpfm4's spelling of @text, for free(). If it sets *@own, that is of a stand-in with the same
 * qualifiers, whose event and umask are to be replaced.
 */
char *freebsd_translate(const char *pmu, const char *text, const struct freebsd_event **own);

#endif
