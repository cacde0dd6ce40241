/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that the sink writes to, and the queue of finished segments in it. */
#ifndef TT_STORE_H
#define TT_STORE_H

#include <linux/kfifo.h>

#include "gaps.h"
#include "hardware.h"

/* Contiguous as the sink sees it. */
struct tt_block {
	struct sg_table *pages;
	void *data;
	atomic_t queued; /* segments in it that have not been drained */
};

struct tt_segment {
	struct tt_block *block;
	u32 offset; /* in the block */
	u32 size;
	u32 oldest; /* offset in the segment of its first byte: zero unless it wrapped */
	u64 time_start;
	u64 time_end;
};

struct tt_entry {
	bool is_gap;
	union {
		struct tt_segment segment;
		struct tracetool_gap gap;
	};
};

struct tt_store {
	struct tt_sink *sink;
	struct device *dev;
	struct tt_block *blocks;
	unsigned int block_count;
	u32 block_size;

	/* These belong to whoever is swapping. */
	struct tt_segment open; /* its size is the room that the sink has */
	bool running;
	bool runaway; /* the sink did not stop, and may write at any time */
	u64 bytes_captured;

	struct tt_gaps gaps;
	struct tt_entry *entries;
	DECLARE_KFIFO_PTR(queue, struct tt_entry);
};

int tt_store_init(struct tt_store *store, struct tt_sink *sink, size_t size);
void tt_store_destroy(struct tt_store *store);

/* The writing side, called with every source stopped. */
int tt_store_start(struct tt_store *store);
/* Ends the open segment at @now and opens the next, unless the sink has failed. */
int tt_store_turn(struct tt_store *store, u64 now, bool unordered);
void tt_store_finish(struct tt_store *store, u64 time_end, bool unordered);

/* The reading side. */
bool tt_store_peek(struct tt_store *store, struct tt_entry *entry);
/* Makes the segment's bytes from @from on readable. Lowers *@size to what is contiguous. */
const void *tt_store_read(struct tt_store *store, const struct tt_segment *segment, u32 from,
			  u32 *size);
void tt_store_consume(struct tt_store *store, const struct tt_entry *entry);

#endif
