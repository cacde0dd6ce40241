/* SPDX-License-Identifier: MIT */
/* The perf backend's sample buffers: one ring for each CPU, which all its events share. */
#ifndef COUNTERS_PERF_BUFFERS_H
#define COUNTERS_PERF_BUFFERS_H

#include "base/table.h"
#include "perf/branch_stack.h"
#include "perf/rings.h"
#include "tracetool/pmc.h"

struct perf_buffers {
	size_t size;		 /* of all the rings together */
	struct perf_rings rings; /* by CPU; empty until an event needs them */
	struct table events;
	size_t current;
	bool in_batch;
	u64 callers[PERF_CALLERS_MAX];
	struct tracetool_pmc_branch branches[PERF_BRANCHES_MAX];
};

/* These return 0 or a negative errno. */
int perf_buffers_init(struct perf_buffers *buffers, size_t size);
/* Sends the samples of the event @fd, which is bound to @cpu, here. They will carry @id. */
int perf_buffers_add(struct perf_buffers *buffers, int fd, int cpu,
		     const struct perf_event_attr *attr, u32 id);
/* False at the end of each batch. */
bool perf_buffers_next(struct perf_buffers *buffers, struct tracetool_pmc_sample *sample);
void perf_buffers_free(struct perf_buffers *buffers);

#endif
