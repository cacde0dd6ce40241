// SPDX-License-Identifier: GPL-2.0
/*
 * Each sink has a block. A segment may grow to its block's end, and the next one follows it there
 * if half the block is left, so that short segments cannot use up the pool:
 *
 *	| queued | queued | ...... |   | queued | open ------------> |   | free ............. |
 *
 * When there is nowhere to go, the segment that just ended is dropped and its space reused.
 * Its size is known by then, so the loss is exact, and a segment can always be ended.
 */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "clock.h"
#include "store.h"

/* The most that the page allocator gives in one piece with 4 KiB pages. */
#define BLOCK_SIZE_MAX SZ_4M
/* Even the shortest swap period would overfill a smaller one. */
#define BLOCK_SIZE_MIN SZ_64K
#define BLOCK_COUNT_MIN 8
#define QUEUE_LENGTH_MIN 4096
/* A segment of kernel trace should fill this share of the sinks' memory, or half a block. */
#define GOALS_PER_STORE 32
/* The reader waits for it: this long with the default memory, and in proportion with more. */
#define SEGMENT_AGE_NS (100 * NSEC_PER_MSEC)
#define SEGMENT_AGE_FACTOR_MAX 16
/* Other sinks may queue this much meanwhile. The reader holds that to merge them by time. */
#define SEGMENT_LAG_MAX SZ_8M

/* Room for a segment and one gap of each reason, for this swap and for each sink's last segment. */
static unsigned int store_queue_reserve(const struct tt_store *store)
{
	return (store->sink_count + 1) * (TT_GAP_REASONS + 1);
}

static size_t store_block_count(const struct tt_store *store, size_t size, size_t block_size)
{
	return max_t(size_t, size / block_size, BLOCK_COUNT_MIN) + store->sink_count - 1 +
	       store->spare_blocks;
}

/* A DMA block must be contiguous. If memory is too fragmented, use more and smaller blocks. */
static int store_alloc_blocks(struct tt_store *store, size_t size)
{
	size_t block_size = min_t(size_t, size / BLOCK_COUNT_MIN, BLOCK_SIZE_MAX);
	int ret;

	/* All of the on-chip memory must fit in half a block. */
	block_size = max_t(size_t, block_size, 2 * PAGE_ALIGN(store->sink->capacity));
	for (;;) {
		ret = tt_blocks_init(&store->blocks, store->sink,
				     store_block_count(store, size, block_size), block_size);
		block_size /= 2;
		if (!ret || !store->sink->dma ||
		    block_size < max_t(size_t, BLOCK_SIZE_MIN, 2 * PAGE_SIZE))
			return ret;
		store->halvings++;
	}
}

/* Only kernel trace has a hole at a swap. On-chip memory cannot be looked at while it fills. */
static void store_set_goal(struct tt_store *store, const struct tt_trace_options *options)
{
	u64 factor = options->sink_size / TRACETOOL_SINK_SIZE_DEFAULT;

	if (!options->kernel || store->sink->capacity)
		return;
	store->segment_goal = options->sink_size / GOALS_PER_STORE;
	store->segment_age = SEGMENT_AGE_NS * clamp_t(u64, factor, 1, SEGMENT_AGE_FACTOR_MAX);
}

int tt_store_init(struct tt_store *store, struct tt_sink *sink,
		  const struct tt_trace_options *options)
{
	size_t queue_size;
	int ret;

	store->sink = sink;
	store->sink_count = sink->per_cpu ? nr_cpu_ids : 1;
	/* After the targets are held, each sink may need one more block to end its segment. */
	store->spare_blocks = options->stall ? store->sink_count - 1 : 0;
	store->time_limit = U64_MAX;
	store_set_goal(store, options);
	raw_spin_lock_init(&store->lock);
	tt_gaps_init(&store->gaps);
	/* tt_hardware_acquire() has checked that the sink is stopped. */
	tt_blocks_reclaim(sink);

	queue_size = roundup_pow_of_two(QUEUE_LENGTH_MIN + store_queue_reserve(store)) *
		     sizeof(struct tt_entry);
	store->entries = kvmalloc(queue_size, GFP_KERNEL | __GFP_NOWARN);
	if (!store->entries)
		return -ENOMEM;
	ret = kfifo_init(&store->queue, store->entries, queue_size);
	ret = ret ?: store_alloc_blocks(store, options->sink_size);
	if (ret)
		kvfree(store->entries);
	return ret;
}

void tt_store_destroy(struct tt_store *store)
{
	tt_blocks_destroy(&store->blocks);
	kvfree(store->entries);
}

unsigned int tt_store_room(struct tt_store *store)
{
	int reserve = store_queue_reserve(store);
	int entries = (int)kfifo_avail(&store->queue) - reserve;
	int blocks = atomic_read(&store->blocks.free) - (int)store->spare_blocks;

	entries = 100 * entries / ((int)kfifo_size(&store->queue) - reserve);
	blocks =
		100 * blocks / (int)(store->blocks.count - store->sink_count - store->spare_blocks);
	return clamp(min(entries, blocks), 0, 100);
}

void tt_store_attach(struct tt_store *store, struct tt_cursor *cursor, u32 sink)
{
	cursor->sink = sink;
	cursor->block = tt_blocks_take(&store->blocks);
}

static struct tt_sink_buffer cursor_buffer(struct tt_store *store, const struct tt_cursor *cursor)
{
	return tt_blocks_buffer(&store->blocks, cursor->block, cursor->offset);
}

/*
 * A running sink does not tell how much it has written, so it gets a mark to overwrite. Nearly half
 * a block follows that. The mark is never at the very start, which a sink may skip.
 */
static u32 cursor_mark(const struct tt_store *store, const struct tt_cursor *cursor)
{
	return min(cursor->offset + store->segment_goal, store->blocks.size / 2) + SZ_1K;
}

bool tt_store_can_wait(struct tt_store *store, const struct tt_cursor *cursor)
{
	return store->segment_goal && cursor->running &&
	       tt_now() - cursor->opened < store->segment_age &&
	       READ_ONCE(store->bytes_captured) - cursor->captured < SEGMENT_LAG_MAX &&
	       tt_blocks_is_marked(&store->blocks, cursor->block, cursor_mark(store, cursor));
}

void tt_store_open(struct tt_store *store, struct tt_cursor *cursor)
{
	struct tt_sink_buffer buffer = cursor_buffer(store, cursor);

	WRITE_ONCE(cursor->opened, tt_now());
	if (tt_cursor_has_failed(cursor))
		return;
	cursor->captured = READ_ONCE(store->bytes_captured);
	if (store->segment_goal)
		tt_blocks_mark(&store->blocks, cursor->block, cursor_mark(store, cursor));
	store->sink->ops->start(store->sink, &buffer);
	cursor->running = true;
}

static void store_lose(struct tt_store *store, const struct tt_segment *segment, u32 reason,
		       u32 bytes)
{
	struct tracetool_gap gap = {
		.reason = reason,
		.cpu = store->sink->per_cpu ? segment->sink : TRACETOOL_NO_CPU,
		.sink = segment->sink,
		.bytes = bytes,
		.time_start = segment->time_start,
		.time_end = segment->time_end,
	};

	tt_gaps_add(&store->gaps, &gap);
}

/* Returns the gap reason if the segment lacks some of what the sink was sent, or zero. */
static u32 store_stop_sink(struct tt_store *store, struct tt_cursor *cursor,
			   struct tt_segment *segment)
{
	struct tt_sink_buffer buffer = cursor_buffer(store, cursor);
	struct tt_sink_fill fill = {};
	int ret;

	*segment = (struct tt_segment){
		.block = cursor->block,
		.sink = cursor->sink,
		.time_start = cursor->opened,
	};
	if (!cursor->running)
		return tt_cursor_has_failed(cursor) ? TRACETOOL_GAP_SINK_ERROR : 0;
	cursor->running = false;
	ret = store->sink->ops->stop(store->sink, &buffer, &fill);
	cursor->block->sink_stuck = ret == -ETIMEDOUT;
	if (ret)
		return TRACETOOL_GAP_SINK_ERROR;
	segment->offset = cursor->offset + fill.offset;
	segment->size = fill.size;
	segment->oldest = fill.oldest;
	return fill.loss;
}

/* Ends @segment at @now, accounts for its losses, and returns whether it is worth keeping. */
static bool store_account(struct tt_store *store, struct tt_cursor *cursor,
			  struct tt_segment *segment, u32 loss, u64 now)
{
	/* Read after @now, so that a fence that marks it later is also later than the segment. */
	bool unordered = atomic_xchg(&cursor->unordered, 0) && segment->size;

	now = min_t(u64, now, READ_ONCE(store->time_limit));
	store->time = max3(now, store->time, segment->time_start);
	WRITE_ONCE(store->bytes_captured, store->bytes_captured + segment->size);
	segment->time_end = store->time;
	if (loss)
		store_lose(store, segment, loss, 0);
	if (unordered)
		store_lose(store, segment, TRACETOOL_GAP_UNORDERED, segment->size);
	return segment->size && !unordered;
}

static void store_queue_gaps(struct tt_store *store)
{
	struct tt_entry entry = { .is_gap = true };

	for (u32 reason = 0; reason < TT_GAP_REASONS; reason++) {
		if (tt_gaps_take(&store->gaps, reason, &entry.gap))
			kfifo_put(&store->queue, entry);
	}
}

/* The segment takes over one reference to its block. */
static void store_queue(struct tt_store *store, const struct tt_segment *segment)
{
	struct tt_entry entry = { .segment = *segment };

	store_queue_gaps(store);
	kfifo_put(&store->queue, entry);
}

/* Moves the cursor past @segment, if there is anywhere for it to go. */
static bool store_move_on(struct tt_store *store, struct tt_cursor *cursor,
			  const struct tt_segment *segment)
{
	/* Page alignment suits any sink's bus, and keeps segments from sharing cache lines. */
	u32 end = PAGE_ALIGN(segment->offset + segment->size);
	bool backlog = !kfifo_is_empty(&store->queue);
	struct tt_block *next;

	if (kfifo_avail(&store->queue) < store_queue_reserve(store))
		return false;
	/* While the reader keeps up, a whole block gives the widest margin against a wrap. */
	if (backlog && end <= store->blocks.size / 2) {
		atomic_inc(&cursor->block->users);
		cursor->offset = end;
		return true;
	}
	next = tt_blocks_take(&store->blocks);
	if (!next)
		return false;
	cursor->block = next;
	cursor->offset = 0;
	return true;
}

u32 tt_store_close(struct tt_store *store, struct tt_cursor *cursor)
{
	struct tt_segment segment;
	u32 loss = store_stop_sink(store, cursor, &segment);

	raw_spin_lock(&store->lock);
	if (store_account(store, cursor, &segment, loss, tt_now())) {
		if (store_move_on(store, cursor, &segment))
			store_queue(store, &segment);
		else
			store_lose(store, &segment, TRACETOOL_GAP_RING_FULL, segment.size);
	}
	raw_spin_unlock(&store->lock);
	return segment.size;
}

void tt_store_close_last(struct tt_store *store, struct tt_cursor *cursor, u64 time_end)
{
	struct tt_segment segment;
	u32 loss = store_stop_sink(store, cursor, &segment);
	unsigned long flags;

	raw_spin_lock_irqsave(&store->lock, flags);
	if (store_account(store, cursor, &segment, loss, time_end))
		store_queue(store, &segment);
	raw_spin_unlock_irqrestore(&store->lock, flags);
}

void tt_store_finish(struct tt_store *store)
{
	store_queue_gaps(store);
}

bool tt_store_peek(struct tt_store *store, struct tt_entry *entry)
{
	if (kfifo_is_empty(&store->queue))
		return false;
	/* Pairs with the write barrier in kfifo_put(), for which kfifo has no pair of its own. */
	smp_rmb();
	return kfifo_peek(&store->queue, entry);
}

const void *tt_store_read(struct tt_store *store, const struct tt_segment *segment, u32 from,
			  u32 *size)
{
	u32 start = (segment->oldest + from) % segment->size;

	*size = min(*size, segment->size - start);
	return tt_blocks_read(&store->blocks, segment->block, segment->offset + start, *size);
}

void tt_store_consume(struct tt_store *store, const struct tt_entry *entry)
{
	/* Finish reading the entry before the skip, which lets a writer reuse it. */
	smp_mb();
	if (!entry->is_gap)
		tt_blocks_put(&store->blocks, entry->segment.block);
	kfifo_skip(&store->queue);
}
