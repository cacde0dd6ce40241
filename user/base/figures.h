/* SPDX-License-Identifier: MIT */
/* Helpers that format counts and percentages for people. */
#ifndef BASE_FIGURES_H
#define BASE_FIGURES_H

#include "base/types.h"

/* `printf(COUNT_FORMAT, COUNT_OF(n, "gap"))` gives "1 gap" or "2 gaps". */
#define COUNT_FORMAT "%" PRIu64 " %s%s"
#define COUNT_OF(count, noun) (u64)(count), noun, (count) == 1 ? "" : "s"

/* `printf(SECONDS_FORMAT, SECONDS_OF(ns))` gives a time as --time accepts it. */
#define SECONDS_FORMAT "%" PRIu64 ".%09" PRIu64
#define SECONDS_OF(ns) (ns) / NS_PER_SECOND, (ns) % NS_PER_SECOND

/* The same for the error of a struct trace_clock that was calibrated. */
#define CALIBRATION_FORMAT \
	"Timestamps are calibrated to the clock: times are within %.3g ms, and durations within %.2g%%."
#define CALIBRATION_OF(clock) (double)(clock)->error / NS_PER_MS, 100 * (clock)->rate_error

static inline double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * part / whole : 0;
}

/* Like percent(), but never rounds to 0.00 or 100.00 unless that is exact. */
static inline double percent_strict(u64 part, u64 whole)
{
	double exact = percent(part, whole);

	return part && part < whole ? max(0.01, min(exact, 99.99)) : exact;
}

static inline int digit_count(u64 value, unsigned int base)
{
	int count = 1;

	while (value /= base)
		count++;
	return count;
}

#endif
