/* SPDX-License-Identifier: MIT */
/* The minimum, median and maximum of any number of values, in bounded memory. */
#ifndef ANALYSIS_STACKS_DURATIONS_H
#define ANALYSIS_STACKS_DURATIONS_H

#include "base/types.h"

/* The median is exact up to this many distinct values. Beyond that, low bits are dropped. */
#define DURATIONS_DISTINCT_MAX 384

/* Must start zeroed. */
struct durations {
	u64 count, least, greatest;
	struct duration_slot *slots;
	u16 slot_count, used;
	u8 precision; /* the significant bits that are kept; zero for all */
};

/* The median lies between @low and @high. For an even count, it is the lower middle value. */
struct median {
	u64 low, high;
};

/* A value that is to be added to @durations. */
struct new_duration {
	struct durations *durations;
	u64 value;
};

/* Adds many at once, which overlaps their cache misses. This is a relay_fn. */
void durations_add(void *unused, void *new_durations, size_t count);
struct median durations_median(const struct durations *durations);
void durations_free(struct durations *durations);

static inline u64 median_value(struct median median)
{
	return median.low + (median.high - median.low) / 2;
}

#endif
