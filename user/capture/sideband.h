/* SPDX-License-Identifier: MIT */
/* A target's mappings, names, forks and exits, from perf events that count nothing. */
#ifndef CAPTURE_SIDEBAND_H
#define CAPTURE_SIDEBAND_H

#include "capture/perf_rings.h"
#include "capture/timeline.h"

/* perf_rings_close() ends it, and follows a failure too. */
int sideband_open(struct perf_rings *sideband, const struct target *target, struct error *err);
/* For a target of CPUs: makes up for what was not reported since @cpu came online. */
int sideband_revive(struct perf_rings *sideband, const struct target *target, s32 cpu,
		    struct timeline *timeline, struct error *err);
/* Hands over all that has happened so far. */
void sideband_read(struct perf_rings *sideband, struct timeline *timeline);
/* The same, for the last time. */
void sideband_finish(struct perf_rings *sideband, struct timeline *timeline);

#endif
