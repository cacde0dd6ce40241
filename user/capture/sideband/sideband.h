/* SPDX-License-Identifier: MIT */
/* A target's mappings, names, forks and exits, from perf events that count nothing. */
#ifndef CAPTURE_SIDEBAND_SIDEBAND_H
#define CAPTURE_SIDEBAND_SIDEBAND_H

#include "capture/timeline.h"

/* All zeros is closed. */
struct sideband {
	const struct target *target;
	int fd;	     /* readable when there is something to read */
	size_t size; /* of each CPU's ring */
	VEC(struct sideband_reader *) readers;
	struct rewrites *rewrites; /* or NULL */
};

/* A @roomy one outlasts a longer stall. sideband_close() follows a failure too. */
int sideband_open(struct sideband *sideband, const struct target *target, bool roomy,
		  struct error *err);
/* From now on it also reports the changes of code that perf does not, if it can. */
void sideband_watch_rewrites(struct sideband *sideband);
/* For a target of CPUs: makes up for what was not reported since @cpus came online. */
int sideband_revive(struct sideband *sideband, const id_list *cpus, struct timeline *timeline,
		    struct error *err);
/* Hands over all that has happened so far. After a loss, the mappings are read afresh. */
void sideband_read(struct sideband *sideband, struct timeline *timeline);
void sideband_close(struct sideband *sideband);

#endif
