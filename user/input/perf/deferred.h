/* SPDX-License-Identifier: MIT */
/*
 * With `--call-graph fp,defer` the kernel writes a thread's user frames once, as it returns to user
 * space. Samples are held here until those frames arrive.
 */
#ifndef INPUT_PERF_DEFERRED_H
#define INPUT_PERF_DEFERRED_H

#include "input/perf/records.h"

struct perf_deferred {
	VEC(struct sample *) ready; /* copies of the samples that are complete, oldest first */
	struct table threads;
	size_t size; /* of the samples and chains that it holds */
};

void perf_deferred_init(struct perf_deferred *deferred);
void perf_deferred_free(struct perf_deferred *deferred);

/* Takes every sample. With a @cookie of zero it has no frames to wait for, and is ready at once. */
void perf_deferred_add(struct perf_deferred *deferred, const struct sample *sample, u64 cookie);
/* Takes a CALLCHAIN_DEFERRED record, and completes the samples that waited for it. */
void perf_deferred_join(struct perf_deferred *deferred, const struct perf_record *record);
/* Gives up waiting, because a thread that exits never returns to user space. */
void perf_deferred_finish(struct perf_deferred *deferred);

#endif
