/* SPDX-License-Identifier: MIT */
/*
 * Counts sampled loads and stores by cache line, in bounded memory. When there are too many lines,
 * the colder half are forgotten, which leaves the hot ones nearly or wholly exact.
 */
#ifndef ANALYSIS_PROFILE_CACHE_LINES_H
#define ANALYSIS_PROFILE_CACHE_LINES_H

#include "analysis/location.h"
#include "input/sideband.h"

#define CACHE_LINE_SIZE 64

/* An instruction, wherever it is mapped. */
struct code_site {
	const struct image *image;
	u64 offset;
};

struct cache_line {
	u64 address;
	s64 pid;	       /* KERNEL_PID for the kernel's data, or if it is not known */
	struct code_site site; /* zero unless the lines are kept by site */

	u64 samples, stores, l1_misses;
	u64 latency, timed; /* a sum, and how many samples it has */
	u64 missed; /* zero if the counts are exact; else a bound on what each site has lost */
	struct code_site slowest; /* the access with the greatest latency */
	u32 slowest_latency;
	s32 tid;     /* of its first sample */
	bool shared; /* another thread has used it too */
};

typedef VEC(struct cache_line) cache_line_list;

/* A zeroed structure is empty. */
struct cache_lines {
	bool by_site; /* set beforehand, to ask later about parts of the code */
	u64 missed;   /* the most samples that a forgotten line can have had */
	cache_line_list all;
	u32 *slots; /* a hash table of indexes into @all */
};

/* @sample has an operation with a data address. */
void cache_lines_add(struct cache_lines *lines, const struct sample *sample, struct code_site site);
/* Call this after the last sample. */
void cache_lines_finish(struct cache_lines *lines);
void cache_lines_free(struct cache_lines *lines);

/* These return at most @most lines, hottest first, for the caller to free. */
cache_line_list cache_lines_hottest(const struct cache_lines *lines, size_t most);
/* The lines used by the code from @start up to offset @end. They must have been kept by site. */
cache_line_list cache_lines_of_code(const struct cache_lines *lines, struct code_site start,
				    u64 end, size_t most);

static inline struct code_site code_site_of(const struct mapping *mapping, u64 address)
{
	return (struct code_site){ mapping->image, mapping_offset(mapping, address) };
}

static inline int code_site_order(const struct code_site *a, const struct code_site *b)
{
	return compare((uintptr_t)a->image, (uintptr_t)b->image) ?: compare(a->offset, b->offset);
}

#endif
