/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that sinks write to: a pool of blocks, each contiguous as a sink sees it. */
#ifndef TT_BLOCKS_H
#define TT_BLOCKS_H

#include <linux/atomic.h>

#include "hardware.h"

struct tt_block {
	struct sg_table *pages; /* only for DMA */
	void *data;
	atomic_t users;	 /* the sink that writes to it, and each segment that waits in it */
	bool sink_stuck; /* its sink did not stop, and may write to it at any time */
};

struct tt_blocks {
	struct device *dev;
	struct tt_block *all;
	unsigned int count;
	u32 size;	   /* bytes in each block */
	unsigned int next; /* where the search for a free one begins */
	atomic_t free;
};

int tt_blocks_init(struct tt_blocks *blocks, const struct tt_sink *sink, unsigned int count,
		   u32 size);
void tt_blocks_destroy(struct tt_blocks *blocks);
/* Frees any block that an earlier capture left allocated because @sink had not stopped. */
void tt_blocks_reclaim(const struct tt_sink *sink);

/* Returns a free block with one user, or NULL. The caller serializes the calls. */
struct tt_block *tt_blocks_take(struct tt_blocks *blocks);
void tt_blocks_put(struct tt_blocks *blocks, struct tt_block *block);

/* Returns the part of @block from @offset to its end. */
struct tt_sink_buffer tt_blocks_buffer(const struct tt_blocks *blocks, const struct tt_block *block,
				       u32 offset);
/* Syncs the range for the CPU, and returns its address. */
const void *tt_blocks_read(const struct tt_blocks *blocks, const struct tt_block *block, u32 offset,
			   u32 size);
/* Leaves a mark at @offset, which is aligned to 1 KiB. It lasts until a sink writes over it. */
void tt_blocks_mark(const struct tt_blocks *blocks, const struct tt_block *block, u32 offset);
bool tt_blocks_is_marked(const struct tt_blocks *blocks, const struct tt_block *block, u32 offset);

#endif
