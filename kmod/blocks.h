/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that sinks write to: a pool of blocks, each contiguous as a sink sees it. */
#ifndef TT_BLOCKS_H
#define TT_BLOCKS_H

#include <linux/atomic.h>

#include "hardware.h"

struct tt_block {
	struct sg_table *pages; /* only for DMA */
	void *data;
	atomic_t users; /* the sink that writes to it, and each segment that waits in it */
	bool runaway;	/* its sink did not stop, and may write to it at any time */
};

struct tt_blocks {
	struct device *dev;
	struct tt_block *all;
	unsigned int count;
	u32 size;	   /* of each */
	unsigned int next; /* where the search for a free one begins */
	atomic_t free;
};

int tt_blocks_init(struct tt_blocks *blocks, const struct tt_sink *sink, unsigned int count,
		   u32 size);
void tt_blocks_destroy(struct tt_blocks *blocks);
/* Frees the block that an earlier capture had to leave to @sink, now known to have stopped. */
void tt_blocks_reclaim(const struct tt_sink *sink);

/* A free block with one user, or NULL. One caller at a time. */
struct tt_block *tt_blocks_take(struct tt_blocks *blocks);
void tt_blocks_put(struct tt_blocks *blocks, struct tt_block *block);

/* From @offset to the block's end. */
struct tt_sink_buffer tt_blocks_buffer(const struct tt_blocks *blocks, const struct tt_block *block,
				       u32 offset);
/* Makes what the sink wrote there readable. */
const void *tt_blocks_read(const struct tt_blocks *blocks, const struct tt_block *block, u32 offset,
			   u32 size);

#endif
