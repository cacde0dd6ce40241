/* SPDX-License-Identifier: MIT */
/* The least, median and greatest of any number of values, in bounded memory. */
#ifndef ANALYSIS_STACKS_DURATIONS_H
#define ANALYSIS_STACKS_DURATIONS_H

#include "base/types.h"

/* Up to this many different values the median is exact. Beyond, their low bits are dropped. */
#define DURATIONS_DISTINCT_MAX 384

/* All zeros is none. */
struct durations {
	u64 count, least, greatest;
	u64 latest, repeats; /* not yet in a slot */
	struct duration_slot *slots;
	u16 slot_count, used;
	u8 precision; /* the significant bits that are kept; zero for all */
};

/* The median is one of the values from @low to @high. Of an even number, it is the lower one. */
struct median {
	u64 low, high;
};

void durations_add(struct durations *durations, u64 value);
struct median durations_median(const struct durations *durations);
void durations_free(struct durations *durations);

static inline u64 median_value(struct median median)
{
	return median.low + (median.high - median.low) / 2;
}

#endif
