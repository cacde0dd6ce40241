/* SPDX-License-Identifier: MIT */
/* Reads clocks in nanoseconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

#include "base/types.h"

static inline u64 timespec_ns(struct timespec time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(now);
}

/* The clock of every time in a capture. */
static inline u64 clock_now(void)
{
	return clock_ns(CLOCK_MONOTONIC_RAW);
}

/*
 * Converts a recent @time on CLOCK_MONOTONIC, which BPF programs use, to that clock. An interrupt
 * between two readings would be an error, so this takes the best of a few.
 */
static inline u64 clock_from_monotonic(u64 time)
{
	u64 shortest = UINT64_MAX, offset = 0;

	for (int i = 0; i < 3; i++) {
		u64 before = clock_now(), monotonic = clock_ns(CLOCK_MONOTONIC);
		u64 taken = clock_now() - before;

		if (taken < shortest)
			offset = before + taken / 2 - monotonic;
		shortest = min(shortest, taken);
	}
	return time + offset;
}

#endif
