/* SPDX-License-Identifier: GPL-2.0 */
/* Where each sink writes next, and the one queue of finished segments, oldest first. */
#ifndef TT_STORE_H
#define TT_STORE_H

#include <linux/kfifo.h>

#include "blocks.h"
#include "gaps.h"

struct tt_segment {
	struct tt_block *block;
	u32 offset; /* in the block */
	u32 size;
	u32 oldest; /* offset in the segment of its first byte: zero unless it wrapped */
	u32 sink;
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

/* One sink's place in the store. It belongs to whoever is swapping that sink. */
struct tt_outlet {
	u32 sink; /* a per-CPU sink has its CPU's number */
	struct tt_block *block;
	u32 offset;
	bool running;
	u64 opened;
	atomic_t unordered; /* anyone may set it: code was replaced within the open segment */
};

struct tt_store {
	struct tt_sink *sink;
	unsigned int sink_count;
	struct tt_blocks blocks;
	unsigned int halvings;	   /* of the blocks' size, for want of contiguous memory */
	unsigned int spare_blocks; /* that do not count as room */
	struct tt_gaps gaps;
	u64 time_limit; /* once set: no trace is later, and later execs are not fenced */

	raw_spinlock_t lock; /* among writers, for the blocks and all below */
	u64 bytes_captured;
	u64 time; /* the end of the newest segment */
	struct tt_entry *entries;
	DECLARE_KFIFO_PTR(queue, struct tt_entry);
};

int tt_store_init(struct tt_store *store, struct tt_sink *sink,
		  const struct tt_trace_options *options);
void tt_store_destroy(struct tt_store *store);
/* Percent of the blocks or of the queue that is free, whichever is less. From any context. */
unsigned int tt_store_room(struct tt_store *store);

/* The writing side, called with the sink's sources stopped. */
void tt_store_attach(struct tt_store *store, struct tt_outlet *outlet, u32 sink);
void tt_store_open(struct tt_store *store, struct tt_outlet *outlet);
/* Stops the sink, queues or drops its segment, and returns the size of that. */
u32 tt_store_close(struct tt_store *store, struct tt_outlet *outlet);
/* The same for a sink's last segment, which is never dropped. No trace is later than @time_end. */
void tt_store_close_last(struct tt_store *store, struct tt_outlet *outlet, u64 time_end);
/* Once every sink has closed its last. */
void tt_store_finish(struct tt_store *store);

/* Its sink did not stop, so it cannot be opened again. */
static inline bool tt_outlet_has_failed(const struct tt_outlet *outlet)
{
	return outlet->block->runaway;
}

/* The reading side. */
bool tt_store_peek(struct tt_store *store, struct tt_entry *entry);
/* Makes the segment's bytes from @from on readable. Lowers *@size to what is contiguous. */
const void *tt_store_read(struct tt_store *store, const struct tt_segment *segment, u32 from,
			  u32 *size);
void tt_store_consume(struct tt_store *store, const struct tt_entry *entry);

#endif
