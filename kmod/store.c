// SPDX-License-Identifier: GPL-2.0
/*
 * The sink fills a circle of blocks. A segment may grow to its block's end, and the next one
 * follows it there if half the block is left, so that short segments cannot use up the circle:
 *
 *	| queued | queued | ...... |   | queued | open ------------> |   | free ............. |
 *
 * When there is nowhere to go, the segment that just ended is dropped and its place used again.
 * Its size is known by then, so the loss is exact, and a segment can always be ended.
 */
#include <linux/dma-mapping.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "clock.h"
#include "store.h"

/* The most that the page allocator gives in one piece with 4 KiB pages. */
#define BLOCK_SIZE_MAX SZ_4M
#define BLOCK_COUNT_MIN 8
/* Suits any sink's bus, keeps cache lines unshared, and never straddles a page. */
#define SEGMENT_STEP SZ_4K
#define QUEUE_LENGTH 8192
/* A segment with every kind of gap before it; and as much again, kept for the last. */
#define QUEUE_RESERVE (2 * (TT_GAP_REASONS + 1))

static int block_alloc(struct tt_store *store, struct tt_block *block)
{
	block->pages = dma_alloc_noncontiguous(store->dev, store->block_size, DMA_FROM_DEVICE,
					       GFP_KERNEL | __GFP_NOWARN, 0);
	if (!block->pages)
		return -ENOMEM;
	block->data = dma_vmap_noncontiguous(store->dev, store->block_size, block->pages);
	if (!block->data)
		return -ENOMEM;
	/* Zeroing left dirty cache lines, which must not be written back over trace. */
	dma_sync_sgtable_for_device(store->dev, block->pages, DMA_FROM_DEVICE);
	return 0;
}

static void block_free(struct tt_store *store, struct tt_block *block)
{
	if (block->data)
		dma_vunmap_noncontiguous(store->dev, block->data);
	if (block->pages)
		dma_free_noncontiguous(store->dev, store->block_size, block->pages,
				       DMA_FROM_DEVICE);
}

static dma_addr_t segment_address(const struct tt_segment *segment)
{
	return sg_dma_address(segment->block->pages->sgl) + segment->offset;
}

static int store_alloc(struct tt_store *store)
{
	size_t queue_size = QUEUE_LENGTH * sizeof(struct tt_entry);
	int ret;

	store->blocks = kcalloc(store->block_count, sizeof(*store->blocks), GFP_KERNEL);
	store->entries = kvmalloc(queue_size, GFP_KERNEL);
	if (!store->blocks || !store->entries)
		return -ENOMEM;

	ret = kfifo_init(&store->queue, store->entries, queue_size);
	for (unsigned int i = 0; !ret && i < store->block_count; i++)
		ret = block_alloc(store, &store->blocks[i]);
	return ret;
}

int tt_store_init(struct tt_store *store, struct tt_sink *sink, size_t size)
{
	int ret;

	store->sink = sink;
	store->dev = get_device(sink->dev);
	store->block_size = min_t(size_t, size / BLOCK_COUNT_MIN, BLOCK_SIZE_MAX);
	store->block_count = size / store->block_size;
	tt_gaps_init(&store->gaps);

	ret = store_alloc(store);
	if (ret)
		tt_store_destroy(store);
	return ret;
}

void tt_store_destroy(struct tt_store *store)
{
	for (unsigned int i = 0; store->blocks && i < store->block_count; i++) {
		if (store->runaway && &store->blocks[i] == store->open.block)
			dev_err(store->dev, "the sink did not stop, so its buffer is not freed\n");
		else
			block_free(store, &store->blocks[i]);
	}
	kfree(store->blocks);
	kvfree(store->entries);
	put_device(store->dev);
}

static int store_open(struct tt_store *store, struct tt_block *block, u32 offset)
{
	int ret;

	store->open = (struct tt_segment){
		.block = block,
		.offset = offset,
		.size = store->block_size - offset,
		.time_start = tt_now(),
	};
	ret = store->sink->ops->start(store->sink, segment_address(&store->open), store->open.size);
	store->running = !ret;
	return ret;
}

int tt_store_start(struct tt_store *store)
{
	return store_open(store, store->blocks, 0);
}

static void store_lose(struct tt_store *store, const struct tt_segment *segment, u32 reason,
		       u32 bytes)
{
	struct tracetool_gap gap = {
		.reason = reason,
		.cpu = TRACETOOL_NO_CPU,
		.bytes = bytes,
		.time_start = segment->time_start,
		.time_end = segment->time_end,
	};

	tt_gaps_add(&store->gaps, &gap);
}

static int store_stop_sink(struct tt_store *store, struct tt_sink_fill *fill)
{
	int ret;

	if (!store->running)
		return -EIO;
	store->running = false;
	ret = store->sink->ops->stop(store->sink, fill);
	store->runaway = ret == -ETIMEDOUT;
	return ret;
}

/* Stops the sink, and returns whether @segment has trace that is worth keeping. */
static bool store_close(struct tt_store *store, u64 now, bool unordered, struct tt_segment *segment)
{
	struct tt_sink_fill fill;

	*segment = store->open;
	segment->time_end = now;
	if (store_stop_sink(store, &fill)) {
		store_lose(store, segment, TRACETOOL_GAP_SINK_ERROR, 0);
		return false;
	}
	if (fill.wrapped) {
		segment->oldest = fill.position;
		store_lose(store, segment, TRACETOOL_GAP_WRAP, 0);
	} else {
		segment->size = fill.position;
	}
	store->bytes_captured += segment->size;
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

static void store_queue(struct tt_store *store, const struct tt_segment *segment)
{
	struct tt_entry entry = { .segment = *segment };

	store_queue_gaps(store);
	atomic_inc(&segment->block->queued);
	kfifo_put(&store->queue, entry);
}

/* Finds where the sink can go on if @segment is kept. */
static bool store_find_room(struct tt_store *store, const struct tt_segment *segment,
			    struct tt_block **block, u32 *offset)
{
	unsigned int index = segment->block - store->blocks;
	struct tt_block *next = &store->blocks[(index + 1) % store->block_count];
	u32 end = ALIGN(segment->offset + segment->size, SEGMENT_STEP);
	bool backlog = !kfifo_is_empty(&store->queue);
	/* Pairs with the barrier in tt_store_consume(): the block has been copied out. */
	bool next_is_free = !atomic_read_acquire(&next->queued);

	if (kfifo_avail(&store->queue) < QUEUE_RESERVE)
		return false;
	/* While the reader keeps up, a whole block gives the widest margin against a wrap. */
	if (backlog && end <= store->block_size / 2) {
		*offset = end;
		return true;
	}
	if (!next_is_free)
		return false;
	*block = next;
	*offset = 0;
	return true;
}

int tt_store_turn(struct tt_store *store, u64 now, bool unordered)
{
	struct tt_block *block = store->open.block;
	u32 offset = store->open.offset;
	struct tt_segment segment;

	if (!store->running)
		return -EIO;
	if (store_close(store, now, unordered, &segment)) {
		if (store_find_room(store, &segment, &block, &offset))
			store_queue(store, &segment);
		else
			store_lose(store, &segment, TRACETOOL_GAP_RING_FULL, segment.size);
	}
	return store->runaway ? -ETIMEDOUT : store_open(store, block, offset);
}

void tt_store_finish(struct tt_store *store, u64 time_end, bool unordered)
{
	struct tt_segment segment;

	/* A last swap may have come later still, and left this segment empty. */
	if (store_close(store, max(time_end, store->open.time_start), unordered, &segment))
		store_queue(store, &segment);
	else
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
	/*
	 * Behind an IOMMU a block is contiguous only within a page. Nothing is handed back to the
	 * device afterwards: we never write here, so there is no dirty line to clean.
	 */
	for (u32 at = ALIGN_DOWN(start, SEGMENT_STEP); at < start + *size; at += SEGMENT_STEP)
		dma_sync_single_for_cpu(store->dev, segment_address(segment) + at, SEGMENT_STEP,
					DMA_FROM_DEVICE);
	return segment->block->data + segment->offset + start;
}

void tt_store_consume(struct tt_store *store, const struct tt_entry *entry)
{
	/* Pairs with the acquire in store_find_room(), and orders the peek before the skip. */
	smp_mb();
	if (!entry->is_gap)
		atomic_dec(&entry->segment.block->queued);
	kfifo_skip(&store->queue);
}
