/* SPDX-License-Identifier: MIT */
/* The segments that one thread has seen, and how often each has come again. */
#ifndef DECODE_ETM4_SEGMENT_TABLE_H
#define DECODE_ETM4_SEGMENT_TABLE_H

#include "decode/flow/cache.h"
#include "decode/flow/return_stack.h"

#define SEGMENT_OPEN BIT(0)    /* its token has no target */
#define SEGMENT_STACKED BIT(1) /* it has a stack effect */
#define SEGMENT_CODE_SHIFT 2

struct segment {
	u64 pc;
	u64 atom_bytes;
	u64 next; /* the token's target or, if it has none, where its atoms leave the flow */
	u32 key;  /* the code's ID, and the flags */
	u32 repeats;
};

/* A cache line holds two ways. A newcomer takes the second, so what never repeats evicts its like.
 */
#define SEGMENT_WAYS 2

struct segments {
	struct segment *all;
	struct stack_effect *effects; /* of each, once a source has a return stack */
	unsigned int line_bits;
	size_t bytes_max;
	u64 lookups;   /* since the last flush: no counter is higher */
	u64 evictions; /* of segments that had repeated, likewise */
};

struct segments *segments_new(size_t bytes_max);
void segments_free(struct segments *segments);
/* Between jobs: makes it larger if that would pay, and gives it @effects if they are needed. */
void segments_adapt(struct segments *segments, struct cache *cache, bool effects);
/* Moves one segment's count to the blocks and edges of @cache, and forgets it. */
void segments_evict(struct segments *segments, struct segment *segment, struct cache *cache);
/* The same for all. */
void segments_flush(struct segments *segments, struct cache *cache);

static inline struct stack_effect *segment_effect(const struct segments *segments,
						  const struct segment *segment)
{
	return &segments->effects[segment - segments->all];
}

#endif
