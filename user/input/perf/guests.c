// SPDX-License-Identifier: MIT
/*
 * Most recordings have no guest, and parsing them twice would halve the speed. So search evenly
 * spaced windows first, and search the whole trace only if they contain a guest.
 */
#include "input/perf/guests.h"

#include "input/guest.h"

/* Linux has a trace unit send a sync every 4 KiB. */
#define WINDOW_SIZE (16 * KIB)
#define WINDOWS_MIN 4
#define SHARE 64 /* the windows cover one part in this many */

struct searcher {
	const struct perf_store *store;
	const struct input *input;
	struct guest_search search;
	size_t window;
	u64 stride, ahead; /* the distance between windows, and to the next one */
	u8 data[INPUT_CHUNK_SIZE];
};

static int search_extent(struct searcher *searcher, struct perf_extent extent, struct error *err)
{
	while (searcher->ahead < extent.size) {
		struct perf_extent part = extent;

		perf_extent_skip(&part, searcher->ahead - searcher->ahead % FRAME_SIZE);
		searcher->search.size = min(part.size, searcher->window);
		if (perf_store_read(searcher->store, &part, searcher->data, searcher->search.size,
				    err))
			return -1;
		searcher->input->find_guests(&searcher->search);
		searcher->ahead += searcher->stride;
	}
	/* Carry the distance over to the next extent, unless the whole trace is being searched. */
	searcher->ahead = searcher->stride > searcher->window ? searcher->ahead - extent.size : 0;
	return 0;
}

static int search_rings(struct searcher *searcher, size_t window, u64 stride, struct error *err)
{
	const struct perf_store *store = searcher->store;
	const struct stored_ring *ring;

	searcher->window = window;
	searcher->stride = stride;
	searcher->ahead = 0;
	table_for_each(ring, &store->rings) {
		searcher->search.cpu = store->per_thread ? NO_CPU : ring->id;
		searcher->search.tid = store->per_thread ? ring->id : NO_TID;
		vec_for_each(extent, &ring->extents)
			if (search_extent(searcher, *extent, err))
				return -1;
	}
	return 0;
}

static int tid_order(const void *left, const void *right)
{
	return compare(*(const s32 *)left, *(const s32 *)right);
}

static int search_trace(struct searcher *searcher, struct guests *guests, bool from_linux,
			struct error *err)
{
	const struct table *found = &searcher->search.ran_at_el1;
	u64 stride = min(searcher->store->size / WINDOWS_MIN, SHARE * WINDOW_SIZE);
	const s32 *tid;

	if (search_rings(searcher, WINDOW_SIZE, max(stride, WINDOW_SIZE), err))
		return -1;
	/* Linux traces EL2 only if it runs there itself. */
	guests->at_el1 |= from_linux && searcher->search.ran_at_el2;
	if (!guests->at_el1 || !found->entries.count)
		return 0;
	if (search_rings(searcher, INPUT_CHUNK_SIZE, INPUT_CHUNK_SIZE, err))
		return -1;
	table_for_each(tid, found)
		vec_push(&guests->vcpus, *tid);
	vec_sort(&guests->vcpus, tid_order);
	return 0;
}

int perf_guests_find(struct perf_survey *survey, const struct input *input, bool from_linux,
		     struct error *err)
{
	struct guests *guests = &survey->units.guests;
	struct source *sources = perf_units_sources(&survey->units);
	struct searcher *searcher = xnew(struct searcher);
	int ret = 0;

	searcher->store = &survey->store;
	searcher->input = input;
	searcher->search = (struct guest_search){
		.sources = sources,
		.source_count = survey->units.all.count,
		.framing = survey->is_raw ? FRAMING_NONE : FRAMING_MEMORY,
		.data = searcher->data,
		.ran_at_el1 = { .key_size = sizeof(s32), .entry_size = sizeof(s32) },
	};
	/*
	 * A kernel at EL1 puts thread IDs in the context ID, and is not traced with exclude_kernel.
	 */
	guests->at_el1 =
		sources->tid_field == TID_IN_VMID || (survey->attr && survey->attr->exclude_kernel);
	if (input->find_guests && sources->tid_field != TID_IN_CONTEXT_ID)
		ret = search_trace(searcher, guests, from_linux, err);
	table_clear(&searcher->search.ran_at_el1);
	free(searcher);
	free(sources);
	return ret;
}
