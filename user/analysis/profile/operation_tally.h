/* SPDX-License-Identifier: MIT */
/*
 * The fast path for sampled operations, which come by the million. It counts those of one
 * instruction and thread in one cache line, fetched ahead of time, and passes on only their sums.
 */
#ifndef ANALYSIS_PROFILE_OPERATION_TALLY_H
#define ANALYSIS_PROFILE_OPERATION_TALLY_H

#include "analysis/profile/operations.h"

struct operation_place {
	const struct thread *thread;
	const struct mapping *mapping;
	u64 address;
};

/* It may be called more than once for a place. */
typedef void operation_sum_fn(void *context, const struct operation_place *place,
			      const struct operation_counts *counts);

struct operation_tally *operation_tally_new(operation_sum_fn *take, void *context);
void operation_tally_add(struct operation_tally *tally, const struct operation_place *place,
			 const struct operation *operation);
/* Passes on all that it holds. */
void operation_tally_flush(struct operation_tally *tally);
/* @tally may be NULL. */
void operation_tally_free(struct operation_tally *tally);

#endif
