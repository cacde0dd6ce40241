/* SPDX-License-Identifier: MIT */
/* Records a target's mappings, thread names, forks and exits, using dummy perf events. */
#ifndef CAPTURE_SIDEBAND_SIDEBAND_H
#define CAPTURE_SIDEBAND_SIDEBAND_H

#include "capture/timeline.h"

/* A zeroed structure is closed. */
struct sideband {
	const struct target *target;
	int fd;	     /* readable when there is something to read */
	int inotify; /* for watches on mapped files; or -1 */
	size_t size; /* of each CPU's ring */
	VEC(struct sideband_reader *) readers;
	bool kernel;		   /* its generated code matters too */
	bool copies_code;	   /* the readers copy generated and patched code */
	struct rewrites *rewrites; /* or NULL */
};

/* Large rings survive a longer stall of the tool. Call sideband_close() even if this fails. */
int sideband_open(struct sideband *sideband, const struct target *target, bool large_rings,
		  bool kernel, struct error *err);
/* Also copies generated code, and with BPF reports the changes to code that perf does not. */
void sideband_watch_rewrites(struct sideband *sideband);
/* Leaves the targets' generated and patched code to the backend. */
void sideband_leave_code(struct sideband *sideband);
/* Whether every way of changing code in memory would be noticed. */
bool sideband_sees_all_changes(const struct sideband *sideband);
/* Reopens the events of @cpus, which have come online, and rescans /proc for what was missed. */
int sideband_reopen_cpus(struct sideband *sideband, const id_list *cpus, struct timeline *timeline,
			 struct error *err);
/* Passes all records so far to @timeline. After a loss, it rescans the mappings in /proc. */
void sideband_read(struct sideband *sideband, struct timeline *timeline);
void sideband_close(struct sideband *sideband);

#endif
