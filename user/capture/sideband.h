/* SPDX-License-Identifier: MIT */
/* A target's mappings, names, forks and exits, from perf events that count nothing. */
#ifndef CAPTURE_SIDEBAND_H
#define CAPTURE_SIDEBAND_H

#include "capture/perf_rings.h"
#include "capture/timeline.h"

/* A @roomy one outlasts a longer stall. perf_rings_close() ends it, and follows a failure too. */
int sideband_open(struct perf_rings *sideband, const struct target *target, bool roomy,
		  struct error *err);
/* For a target of CPUs: makes up for what was not reported since @cpus came online. */
int sideband_revive(struct perf_rings *sideband, const struct target *target, const id_list *cpus,
		    struct timeline *timeline, struct error *err);
/* Hands over all that has happened so far. After a loss, the mappings are read afresh. */
void sideband_read(struct perf_rings *sideband, const struct target *target,
		   struct timeline *timeline);

#endif
