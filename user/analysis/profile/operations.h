/* SPDX-License-Identifier: MIT */
/* Adds up what sampled operations met: cache and TLB misses, latencies and data sources. */
#ifndef ANALYSIS_PROFILE_OPERATIONS_H
#define ANALYSIS_PROFILE_OPERATIONS_H

#include "analysis/profile/cache_lines.h"

enum miss_kind {
	MISS_L1,
	MISS_L2,
	MISS_LLC,
	MISS_TLB,
	MISS_PREDICTION,
	MISS_KIND_COUNT
};

struct latency {
	u64 cycles, samples; /* not every sample has every latency */
};

/* Each is a number of samples. */
struct operation_counts {
	u64 samples, retired;
	u64 kinds[OPERATION_KIND_COUNT];
	struct latency latencies[LATENCY_COUNT]; /* from FIELD_LATENCY on */
	u64 misses[MISS_KIND_COUNT];
	u64 sources[DATA_SOURCE_COUNT]; /* of the loads */
};

struct operation_site {
	struct code_site site;
	struct operation_counts counts;
};

/* A zeroed structure is empty. */
struct operations {
	struct table sites;
	VEC(struct site_index {
		struct code_site site;
		const struct operation_counts *counts;
	})
	sorted;
	struct cache_lines lines;
	struct operation_counts total;
};

void operations_add(struct operations *operations, struct code_site site,
		    const struct operation_counts *counts);
/* Call this after the last sample. */
void operations_finish(struct operations *operations);
void operations_free(struct operations *operations);

/* Sums the code from @start up to offset @end. */
struct operation_counts operations_of_code(const struct operations *operations,
					   struct code_site start, u64 end);

#endif
