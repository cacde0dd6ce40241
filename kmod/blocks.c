// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-mapping.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "blocks.h"

/* The user chooses the size, so fail quietly instead of invoking the OOM killer. */
#define BLOCK_GFP (GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)
/* A mark is this many zeros. Trace never has as many in a row, with or without frames. */
#define MARK_SIZE 64

/* A block that a stuck sink may still write to. It is kept after its capture ends. */
struct orphan {
	struct list_head link;
	struct device *dev;
	struct tt_block block;
	u32 size;
};

static LIST_HEAD(orphans);
static DEFINE_MUTEX(orphans_lock);

static int block_alloc_dma(struct tt_block *block, struct device *dev, u32 size)
{
	block->pages = dma_alloc_noncontiguous(dev, size, DMA_BIDIRECTIONAL, BLOCK_GFP, 0);
	if (!block->pages)
		return -ENOMEM;
	block->data = dma_vmap_noncontiguous(dev, size, block->pages);
	if (!block->data)
		return -ENOMEM;
	/* Zeroing left dirty cache lines, which must not be written back over trace. */
	dma_sync_sgtable_for_device(dev, block->pages, DMA_BIDIRECTIONAL);
	return 0;
}

static int block_alloc(struct tt_block *block, const struct tt_sink *sink, u32 size)
{
	if (sink->dma)
		return block_alloc_dma(block, sink->dev, size);
	block->data = __vmalloc(size + PAGE_SIZE, BLOCK_GFP | __GFP_ZERO);
	return block->data ? 0 : -ENOMEM;
}

static void block_free(struct tt_block *block, struct device *dev, u32 size)
{
	if (!block->pages) {
		vfree(block->data);
		return;
	}
	if (block->data)
		dma_vunmap_noncontiguous(dev, block->data);
	dma_free_noncontiguous(dev, size, block->pages, DMA_BIDIRECTIONAL);
}

static void block_orphan(struct tt_block *block, struct device *dev, u32 size)
{
	struct orphan *orphan = kmalloc(sizeof(*orphan), GFP_KERNEL | __GFP_NOFAIL);

	dev_err(dev, "the sink did not stop, so its buffer cannot be freed yet\n");
	*orphan = (struct orphan){ .dev = get_device(dev), .block = *block, .size = size };
	mutex_lock(&orphans_lock);
	list_add(&orphan->link, &orphans);
	mutex_unlock(&orphans_lock);
}

void tt_blocks_reclaim(const struct tt_sink *sink)
{
	struct orphan *orphan, *next;

	mutex_lock(&orphans_lock);
	list_for_each_entry_safe(orphan, next, &orphans, link) {
		if (orphan->dev != sink->dev)
			continue;
		list_del(&orphan->link);
		block_free(&orphan->block, orphan->dev, orphan->size);
		put_device(orphan->dev);
		kfree(orphan);
	}
	mutex_unlock(&orphans_lock);
}

int tt_blocks_init(struct tt_blocks *blocks, const struct tt_sink *sink, unsigned int count,
		   u32 size)
{
	int ret = 0;

	blocks->all = kcalloc(count, sizeof(*blocks->all), GFP_KERNEL);
	if (!blocks->all)
		return -ENOMEM;
	blocks->dev = get_device(sink->dev);
	blocks->count = count;
	blocks->size = size;
	atomic_set(&blocks->free, count);

	for (unsigned int i = 0; !ret && i < count; i++)
		ret = block_alloc(&blocks->all[i], sink, size);
	if (ret)
		tt_blocks_destroy(blocks);
	return ret;
}

void tt_blocks_destroy(struct tt_blocks *blocks)
{
	for (unsigned int i = 0; i < blocks->count; i++) {
		struct tt_block *block = &blocks->all[i];

		if (block->sink_stuck && block->pages)
			block_orphan(block, blocks->dev, blocks->size);
		else
			block_free(block, blocks->dev, blocks->size);
	}
	kfree(blocks->all);
	put_device(blocks->dev);
}

struct tt_block *tt_blocks_take(struct tt_blocks *blocks)
{
	for (unsigned int tried = 0; tried < blocks->count; tried++) {
		struct tt_block *block = &blocks->all[blocks->next];

		blocks->next = (blocks->next + 1) % blocks->count;
		/* Pairs with the decrement in tt_blocks_put(): the block has been copied out. */
		if (!atomic_read_acquire(&block->users)) {
			atomic_set(&block->users, 1);
			atomic_dec(&blocks->free);
			return block;
		}
	}
	return NULL;
}

void tt_blocks_put(struct tt_blocks *blocks, struct tt_block *block)
{
	if (atomic_dec_and_test(&block->users))
		atomic_inc(&blocks->free);
}

struct tt_sink_buffer tt_blocks_buffer(const struct tt_blocks *blocks, const struct tt_block *block,
				       u32 offset)
{
	return (struct tt_sink_buffer){
		.data = block->data + offset,
		.address = block->pages ? sg_dma_address(block->pages->sgl) + offset : 0,
		.size = blocks->size - offset,
	};
}

/*
 * Syncs page by page, because behind an IOMMU a block is not physically contiguous. There is no
 * sync for the device afterwards: reading leaves no cache line dirty.
 */
const void *tt_blocks_read(const struct tt_blocks *blocks, const struct tt_block *block, u32 offset,
			   u32 size)
{
	for (u32 at = offset & PAGE_MASK; block->pages && at < offset + size; at += PAGE_SIZE)
		dma_sync_single_for_cpu(blocks->dev, sg_dma_address(block->pages->sgl) + at,
					PAGE_SIZE, DMA_BIDIRECTIONAL);
	return block->data + offset;
}

void tt_blocks_mark(const struct tt_blocks *blocks, const struct tt_block *block, u32 offset)
{
	memset(block->data + offset, 0, MARK_SIZE);
	if (block->pages)
		dma_sync_single_for_device(blocks->dev, sg_dma_address(block->pages->sgl) + offset,
					   MARK_SIZE, DMA_BIDIRECTIONAL);
	/* The zeros must not land on top of trace. */
	wmb();
}

bool tt_blocks_is_marked(const struct tt_blocks *blocks, const struct tt_block *block, u32 offset)
{
	return !memchr_inv(tt_blocks_read(blocks, block, offset, MARK_SIZE), 0, MARK_SIZE);
}
