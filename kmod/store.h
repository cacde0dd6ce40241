/* SPDX-License-Identifier: GPL-2.0 */
/* Tracks where each sink writes next, and queues the finished segments of all sinks in order. */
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

/* One sink's write position. Only the CPU that is swapping that sink changes it. */
struct tt_cursor {
	u32 sink; /* a per-CPU sink has its CPU's number */
	struct tt_block *block;
	u32 offset;
	bool running;
	u64 opened;
	u64 captured;	    /* the store's bytes_captured then */
	atomic_t unordered; /* any CPU may set it: code was replaced in the open segment */
};

struct tt_store {
	struct tt_sink *sink;
	unsigned int sink_count;
	struct tt_blocks blocks;
	unsigned int halvings;	   /* times the block size was halved to get contiguous memory */
	unsigned int spare_blocks; /* blocks that tt_store_room() does not count */
	u32 segment_goal; /* bytes at which a segment should end; zero if its timer ends it */
	u64 segment_age;  /* with a goal, the nanoseconds after which it ends anyway */
	struct tt_gaps gaps;
	u64 time_limit; /* set at the stop: no segment's end time may be later */

	raw_spinlock_t lock; /* serializes writers; protects the blocks and the fields below */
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
void tt_store_attach(struct tt_store *store, struct tt_cursor *cursor, u32 sink);
void tt_store_open(struct tt_store *store, struct tt_cursor *cursor);
/* Stops the sink, queues or drops its segment, and returns the size of that. */
u32 tt_store_close(struct tt_store *store, struct tt_cursor *cursor);
/* Like tt_store_close(), but never drops the segment. No trace is later than @time_end. */
void tt_store_close_last(struct tt_store *store, struct tt_cursor *cursor, u64 time_end);
/* Queues the remaining gaps, after tt_store_close_last() for every sink. */
void tt_store_finish(struct tt_store *store);

/* Whether the open segment need not end yet. Call it on a CPU whose source feeds that segment. */
bool tt_store_can_wait(struct tt_store *store, const struct tt_cursor *cursor);

/* Its sink did not stop, so it cannot be opened again. */
static inline bool tt_cursor_has_failed(const struct tt_cursor *cursor)
{
	return cursor->block->sink_stuck;
}

/* The reading side. */
bool tt_store_peek(struct tt_store *store, struct tt_entry *entry);
/* Makes the segment's bytes from @from on readable. Lowers *@size to what is contiguous. */
const void *tt_store_read(struct tt_store *store, const struct tt_segment *segment, u32 from,
			  u32 *size);
void tt_store_consume(struct tt_store *store, const struct tt_entry *entry);

#endif
