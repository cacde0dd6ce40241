/* SPDX-License-Identifier: MIT */
/*
 * Reads one CPU's records of mappings and threads.
 *
 * A mapped file can be found only while its process lives, and that may be for a millisecond. So
 * each CPU has a real-time thread. The record wakes it on the CPU that made the mapping, where it
 * preempts the target and opens the file before the target goes on. Without the privilege for
 * that, or without the thread, the same is done later.
 */
#ifndef CAPTURE_SIDEBAND_READER_H
#define CAPTURE_SIDEBAND_READER_H

#include <pthread.h>

#include "capture/perf_rings.h"
#include "capture/timeline.h"

#define SIDEBAND_NO_LOSS UINT64_MAX

struct sideband_reader {
	s32 cpu;
	int news, quit; /* eventfds: there is something to take; the thread is to end */
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock; /* for all below */
	struct perf_rings rings;
	VEC(struct sideband_item) items;
	u64 lost_since;
};

/* It takes @rings over, which has the one ring of a CPU. */
struct sideband_reader *sideband_reader_new(const struct perf_rings *rings, int news);
/* Hands over all that has happened. Returns when records began to be lost, or SIDEBAND_NO_LOSS. */
u64 sideband_reader_take(struct sideband_reader *reader, struct timeline *timeline);
/* Returns the time of its last record. */
u64 sideband_reader_free(struct sideband_reader *reader);

/* Says that the records of @cpu, or with TTR_NONE of any, were lost. */
struct change sideband_loss(s32 cpu, u64 since, u64 time);

#endif
