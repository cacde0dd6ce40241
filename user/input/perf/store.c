// SPDX-License-Identifier: MIT
#include "input/perf/store.h"

#include <unistd.h>

#include "input/perf/spool.h"

#define EXTENTS_MAX (16 * MIB)
/* A tight loop's trace can compress by any ratio. It is unpacked to a temporary file. */
#define FIRST_ALLOWANCE (256 * MIB)

void perf_store_init(struct perf_store *store, const struct perf_file *file)
{
	*store = (struct perf_store){ .file = file,
				      .rings = TABLE(struct stored_ring, id),
				      .spool = -1 };
}

void perf_store_free(struct perf_store *store)
{
	struct stored_ring *ring;

	table_for_each(ring, &store->rings)
		vec_free(&ring->extents);
	table_clear(&store->rings);
	if (store->spool >= 0)
		close(store->spool);
}

s32 perf_store_ring_at(const struct perf_store *store, s32 tid, s32 cpu)
{
	s32 id = store->per_thread ? tid : cpu;

	if (id < 0 && store->rings.entries.count == 1)
		return ((const struct stored_ring *)store->rings.entries.at[0])->id;
	return id;
}

s32 perf_store_ring_of(const struct perf_store *store, const struct perf_record *record)
{
	struct perf_auxtrace auxtrace = perf_record_as(record, struct perf_auxtrace);

	if (record->type == RECORD_AUXTRACE)
		return store->per_thread ? auxtrace.tid : auxtrace.cpu;
	return perf_store_ring_at(store, record->tid, record->cpu);
}

int perf_store_add(struct perf_store *store, const struct perf_record *record, struct error *err)
{
	struct perf_auxtrace auxtrace = perf_record_as(record, struct perf_auxtrace);
	struct perf_extent extent = { auxtrace.offset, record->payload.size, record->payload.offset,
				      false };
	struct stored_ring *ring;
	s32 id;

	/* An old perf's snapshot of a ring that has not filled may begin before position zero. */
	if (extent.position + extent.size < extent.position)
		perf_extent_skip(&extent, -extent.position);
	if (!extent.size)
		return 0;
	if (!store->extent_count) {
		store->per_thread = auxtrace.cpu == NO_CPU;
		store->whole_cpus = auxtrace.tid == NO_TID;
		store->first_tid = auxtrace.tid;
	}
	if (++store->extent_count > EXTENTS_MAX)
		return fail_limit(err, EXTENTS_MAX, "AUXTRACE records");
	id = perf_store_ring_of(store, record);
	ring = table_get(&store->rings, &id);
	vec_push(&ring->extents, extent);
	return 0;
}

struct unpacker {
	ZSTD_DStream *zstd;
	u64 written;
	u8 in[INPUT_CHUNK_SIZE], out[INPUT_CHUNK_SIZE];
};

/* Keeps what comes out before any damage. The AUX records then show the rest as missing. */
static int extent_unpack(struct perf_store *store, struct unpacker *unpacker,
			 struct perf_extent *extent, struct error *err)
{
	struct perf_extent packed = *extent;
	u64 limit = UINT64_MAX - packed.position;
	ZSTD_inBuffer in = { unpacker->in, 0, 0 };
	ZSTD_outBuffer out;

	*extent = (struct perf_extent){ packed.position, 0, unpacker->written, true };
	ZSTD_DCtx_reset(unpacker->zstd, ZSTD_reset_session_only);
	do {
		if (in.pos == in.size) {
			in = (ZSTD_inBuffer){ unpacker->in, min(packed.size, INPUT_CHUNK_SIZE), 0 };
			if (perf_store_read(store, &packed, unpacker->in, in.size, err))
				return -1;
			perf_extent_skip(&packed, in.size);
		}
		out = (ZSTD_outBuffer){ unpacker->out, min(limit - extent->size, INPUT_CHUNK_SIZE),
					0 };
		if (!out.size || ZSTD_isError(ZSTD_decompressStream(unpacker->zstd, &out, &in)))
			break;
		if (unpacker->written + out.pos >
		    FIRST_ALLOWANCE + store->file->size * INPUT_EXPANSION_MAX)
			return fail_expansion(err, "unpacked trace");
		if (spool_write(store->spool, out.dst, out.pos, err))
			return -1;
		extent->size += out.pos;
		unpacker->written += out.pos;
	} while (in.size || out.pos);
	return 0;
}

static int store_unpack(struct perf_store *store, struct error *err)
{
	struct unpacker *unpacker = xnew(struct unpacker);
	struct stored_ring *ring;
	int ret;

	unpacker->zstd = allocated(ZSTD_createDStream());
	store->spool = spool_create(err);
	ret = store->spool < 0 ? -1 : 0;
	table_for_each(ring, &store->rings)
		vec_for_each(extent, &ring->extents)
			ret = ret ?: extent_unpack(store, unpacker, extent, err);
	ZSTD_freeDStream(unpacker->zstd);
	free(unpacker);
	return ret;
}

static int extent_order(const void *left, const void *right)
{
	const struct perf_extent *a = left, *b = right;

	return compare(a->position, b->position) ?: compare(a->offset, b->offset);
}

/* An extent is padded to eight bytes, and snapshots may repeat one another. The later one wins. */
static void ring_sort(struct perf_store *store, struct stored_ring *ring)
{
	size_t kept = 0;

	vec_sort(&ring->extents, extent_order);
	vec_for_each(extent, &ring->extents) {
		if (extent < vec_last(&ring->extents))
			extent->size = min(extent->size, extent[1].position - extent->position);
		store->size += extent->size;
		if (extent->size)
			ring->extents.at[kept++] = *extent;
	}
	ring->extents.count = kept;
}

int perf_store_finish(struct perf_store *store, bool compressed, struct error *err)
{
	struct stored_ring *ring;

	if (compressed && store_unpack(store, err))
		return -1;
	table_for_each(ring, &store->rings)
		if (!store->unsorted)
			ring_sort(store, ring);
	return 0;
}

struct perf_extent perf_store_find(const struct perf_store *store, s32 id, u64 position, u64 end)
{
	const struct stored_ring *ring = table_find(&store->rings, &id);
	struct perf_extent found = { .position = end };
	size_t index;

	if (!ring || position >= end)
		return found;
	index = vec_partition(&ring->extents, extent, extent->position + extent->size <= position);
	if (index == ring->extents.count || ring->extents.at[index].position >= end)
		return found;
	found = ring->extents.at[index];
	perf_extent_skip(&found, position - min(position, found.position));
	found.size = min(found.size, end - found.position);
	return found;
}

int perf_store_read(const struct perf_store *store, const struct perf_extent *extent, u8 *to,
		    size_t size, struct error *err)
{
	return read_at(extent->unpacked ? store->spool : store->file->fd, to, size, extent->offset,
		       err);
}
