/* SPDX-License-Identifier: MIT */
/*
 * Reads one CPU's perf records of mappings and threads.
 *
 * A mapped file can only be found reliably while its process lives, which may be a millisecond. So
 * each CPU has a real-time thread. The record wakes it on the CPU that made the mapping, where it
 * preempts the target and opens the file. If the thread cannot be created or made real-time, the
 * file is opened later.
 */
#ifndef CAPTURE_SIDEBAND_READER_H
#define CAPTURE_SIDEBAND_READER_H

#include <pthread.h>

#include "capture/perf_rings.h"
#include "capture/timeline.h"

#define SIDEBAND_NO_LOSS UINT64_MAX

struct sideband_reader {
	s32 cpu;
	int ready, quit;	 /* eventfds: items are queued; the thread must exit */
	int inotify;		 /* reports writes to mapped files; shared by all readers */
	const bool *copies_code; /* atomic: the backend does not report generated code */
	pthread_t thread;
	bool has_thread, realtime;

	pthread_mutex_t lock; /* protects the fields below */
	struct perf_rings rings;
	VEC(struct sideband_item) items;
	u64 lost_since;
	/* The process whose names were last looked for, and how many tasks had changed by then. */
	s32 named_pid;
	unsigned int named_changes;
};

/* Takes ownership of @rings, which must hold exactly one CPU's ring. */
struct sideband_reader *sideband_reader_new(const struct perf_rings *rings, int ready, int inotify,
					    const bool *copies_code);
/*
 * Passes all records to @timeline, and sets *@copied if any had a copy of code. Returns when a loss
 * began, or SIDEBAND_NO_LOSS.
 */
u64 sideband_reader_take(struct sideband_reader *reader, struct timeline *timeline, bool *copied);
/* Returns the time of its last record. */
u64 sideband_reader_free(struct sideband_reader *reader);

/* Returns a gap for lost sideband records of @cpu, or of any CPU for TTR_NONE. */
struct change sideband_loss(s32 cpu, u64 since, u64 time);

#endif
