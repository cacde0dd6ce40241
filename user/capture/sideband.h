/* SPDX-License-Identifier: MIT */
/* A process tree's mappings, names, forks and exits, from perf events that count nothing. */
#ifndef CAPTURE_SIDEBAND_H
#define CAPTURE_SIDEBAND_H

#include "capture/timeline.h"

/* An event that children inherit can only be mapped if it is bound to one CPU. */
struct sideband_ring {
	int fd;
	s32 cpu;
	struct perf_event_mmap_page *control;
	u64 time; /* of the last record */
	u64 lost; /* records that have been reported as such */
};

/* All zeros to begin with. */
struct sideband {
	VEC(struct sideband_ring) rings;
	u64 *record; /* a copy, which does not wrap */
};

/* Follows @pid from its next exec. */
int sideband_open(struct sideband *sideband, s32 pid, struct error *err);
/* Hands over all that has happened so far. */
void sideband_read(struct sideband *sideband, struct timeline *timeline);
/* The same, for the last time. */
void sideband_finish(struct sideband *sideband, struct timeline *timeline);
void sideband_close(struct sideband *sideband);

#endif
