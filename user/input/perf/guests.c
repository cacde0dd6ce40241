// SPDX-License-Identifier: MIT
/*
 * A guest's EL0 trace looks like the host's, so the threads that run guests must be known in
 * advance.
 *
 * Most recordings have no guest, and parsing them twice would halve the speed. So search evenly
 * spaced windows first, and search the whole trace only if they contain a guest.
 */
#include "input/perf/survey.h"

#include "protocol/etm4/walk.h"

/* Linux has a trace unit send a sync every 4 KiB. */
#define WINDOW_SIZE (16 * KIB)
#define WINDOWS_MIN 4
#define SHARE 64 /* the windows cover one part in this many */

struct guest_search {
	struct packet_walk walk;
	const struct perf_survey *survey;
	s32 cpu, tid; /* of the ring that is being searched; or NO_CPU, NO_TID */
	size_t window;
	u64 stride, ahead; /* the distance between windows, and to the next one */
	bool ran_at_el2;
	struct table ran_at_el1; /* of thread IDs */
	u8 data[INPUT_CHUNK_SIZE];
};

static void visit(struct packet_walk *walk, const struct packet_parser *parser,
		  const struct packet *packet, size_t before __maybe_unused)
{
	struct guest_search *search = container_of(walk, struct guest_search, walk);
	const struct context *context = &parser->context;
	bool traced = parser->source->tid_field == TID_IN_VMID && context->has_vmid;
	s32 tid = traced && context->vmid ? (s32)context->vmid : search->tid;

	if (packet->kind != PACKET_ATOMS)
		return;
	/* If the VMID has no thread ID, require a kernel address, to ignore corrupt trace. */
	if (!traced && bits(parser->history[0], 63, 52) != bits(UINT64_MAX, 63, 52))
		return;
	search->ran_at_el2 |= context->el == 2;
	if (context->el == 1)
		table_get(&search->ran_at_el1, &tid);
}

static void search_window(struct guest_search *search, size_t size)
{
	const struct perf_units *units = &search->survey->units;

	packet_walk_start(&search->walk, search->survey->is_raw ? FRAMING_NONE : FRAMING_MEMORY);
	if (search->survey->is_raw)
		packet_walk_add(&search->walk,
				&(perf_units_of_cpu(units, search->cpu) ?: units->all.at)->source);
	else
		vec_for_each(unit, &units->all)
			packet_walk_add(&search->walk, &unit->source);
	packet_walk_feed(&search->walk, search->data, size);
}

static int search_extent(struct guest_search *search, struct perf_extent extent, struct error *err)
{
	while (search->ahead < extent.size) {
		struct perf_extent part = extent;

		perf_extent_skip(&part, search->ahead - search->ahead % FRAME_SIZE);
		part.size = min(part.size, search->window);
		if (perf_store_read(&search->survey->store, &part, search->data, part.size, err))
			return -1;
		search_window(search, part.size);
		search->ahead += search->stride;
	}
	/* Carry the distance over to the next extent, unless the whole trace is being searched. */
	search->ahead = search->stride > search->window ? search->ahead - extent.size : 0;
	return 0;
}

static int search_rings(struct guest_search *search, size_t window, u64 stride, struct error *err)
{
	const struct perf_store *store = &search->survey->store;
	const struct stored_ring *ring;

	search->window = window;
	search->stride = stride;
	search->ahead = 0;
	table_for_each(ring, &store->rings) {
		search->cpu = store->per_thread ? NO_CPU : ring->id;
		search->tid = store->per_thread ? ring->id : NO_TID;
		vec_for_each(extent, &ring->extents)
			if (search_extent(search, *extent, err))
				return -1;
	}
	return 0;
}

static int tid_order(const void *left, const void *right)
{
	return compare(*(const s32 *)left, *(const s32 *)right);
}

static int search_trace(struct guest_search *search, struct guests *guests, bool from_linux,
			struct error *err)
{
	const struct table *found = &search->ran_at_el1;
	u64 stride = min(search->survey->store.size / WINDOWS_MIN, SHARE * WINDOW_SIZE);
	const s32 *tid;

	if (search_rings(search, WINDOW_SIZE, max(stride, WINDOW_SIZE), err))
		return -1;
	/* Linux traces EL2 only if it runs there itself. */
	guests->at_el1 |= from_linux && search->ran_at_el2;
	if (!guests->at_el1 || !found->entries.count)
		return 0;
	if (search_rings(search, INPUT_CHUNK_SIZE, INPUT_CHUNK_SIZE, err))
		return -1;
	table_for_each(tid, found)
		vec_push(&guests->vcpus, *tid);
	vec_sort(&guests->vcpus, tid_order);
	return 0;
}

int perf_guests_find(struct perf_survey *survey, bool from_linux, struct error *err)
{
	enum tid_field tid_field = survey->units.all.at->source.tid_field;
	struct guests *guests = &survey->units.guests;
	struct guest_search *search;
	int ret;

	/* A kernel at EL1 puts thread IDs in the context ID, and exclude_kernel leaves it out. */
	guests->at_el1 = tid_field == TID_IN_VMID || (survey->attr && survey->attr->exclude_kernel);
	if (tid_field == TID_IN_CONTEXT_ID)
		return 0;
	search = xnew(struct guest_search);
	search->walk.visit = visit;
	search->survey = survey;
	search->ran_at_el1 = (struct table){ .key_size = sizeof(s32), .entry_size = sizeof(s32) };
	ret = search_trace(search, guests, from_linux, err);
	packet_walk_free(&search->walk);
	table_clear(&search->ran_at_el1);
	free(search);
	return ret;
}
