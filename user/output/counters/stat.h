/* SPDX-License-Identifier: MIT */
/* Writes the counts of `stat`, as text, CSV or JSON. */
#ifndef OUTPUT_COUNTERS_STAT_H
#define OUTPUT_COUNTERS_STAT_H

#include <stdio.h>

#include "analysis/counts.h"

struct stat_writer {
	const struct stat_format *format;
	FILE *out;
	const char *subject, *backend;
	/* Private to the format, and initially zero. */
	bool begun;
	void *intervals;
};

struct stat_format {
	/* @time is the interval's end, in nanoseconds from the start. */
	void (*interval)(struct stat_writer *writer, const struct counts *counts, u64 time);
	void (*finish)(struct stat_writer *writer, const struct counts *counts);
};

/* stat_json exists only in builds with HAVE_JANSSON. */
extern const struct stat_format stat_text, stat_csv, stat_json;

static inline u64 figure_count(const struct figure *figure)
{
	return figure->count.mean < UINT64_MAX ? (u64)(figure->count.mean + 0.5L) : UINT64_MAX;
}

static inline double seconds_of(long double ns)
{
	return (double)ns / NS_PER_SECOND;
}

#endif
