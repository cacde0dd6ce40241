/* SPDX-License-Identifier: MIT */
/*
 * Where a file keeps the contents of each AUX ring. The recorder has a ring for each CPU, or for
 * each thread, and copies it out in extents. AUX records give positions in the ring.
 */
#ifndef INPUT_PERF_STORE_H
#define INPUT_PERF_STORE_H

#include "input/perf/records.h"

struct perf_extent {
	u64 position, size;
	u64 offset;    /* in the file */
	bool unpacked; /* in the spool instead */
};

static inline void perf_extent_skip(struct perf_extent *extent, u64 size)
{
	extent->position += size;
	extent->offset += size;
	extent->size -= size;
}

struct stored_ring {
	s32 id;				 /* the CPU or the thread */
	VEC(struct perf_extent) extents; /* sorted and not overlapping, unless it is @unsorted */
};

struct perf_store {
	const struct perf_file *file;
	bool per_thread;
	bool whole_cpus; /* any thread may have run, and not only those that were followed */
	s32 first_tid;	 /* the thread that the first AUXTRACE record names */
	bool unsorted;	 /* set to keep each ring's extents as the file has them */
	struct table rings;
	size_t extent_count;
	u64 size;
	int spool;
};

void perf_store_init(struct perf_store *store, const struct perf_file *file);
void perf_store_free(struct perf_store *store);

/* Adds an AUXTRACE record. */
int perf_store_add(struct perf_store *store, const struct perf_record *record, struct error *err);
/* Call after the last record. Set @compressed for simpleperf -z, which also compresses trace. */
int perf_store_finish(struct perf_store *store, bool compressed, struct error *err);

/* The ring of a sample ID that has @tid and @cpu. */
s32 perf_store_ring_at(const struct perf_store *store, s32 tid, s32 cpu);
/* The ring of an AUXTRACE record, or of a record with a sample ID. */
s32 perf_store_ring_of(const struct perf_store *store, const struct perf_record *record);
/* Returns the first stored extent of @ring between @position and @end. Its size is 0 if none. */
struct perf_extent perf_store_find(const struct perf_store *store, s32 ring, u64 position, u64 end);
/* Reads the first @size bytes of @extent. */
int perf_store_read(const struct perf_store *store, const struct perf_extent *extent, u8 *to,
		    size_t size, struct error *err);

#endif
