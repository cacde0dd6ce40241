/* SPDX-License-Identifier: MIT */
/* One thread's cache of segments (see segment.h), with a count of how often each has repeated. */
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
	u32 key;  /* the ID of its struct code, and the SEGMENT_ flags */
	u32 repeats;
};

/*
 * A cache line holds two ways. A new segment replaces the second and moves to the first when it
 * repeats, so segments that never repeat mostly evict each other.
 */
#define SEGMENT_WAYS 2

struct segments {
	struct segment *all;
	struct stack_effect *effects; /* parallel to @all; NULL until a source has a return stack */
	unsigned int line_bits;
	size_t bytes_max;
	u64 lookups;   /* since the last flush; an upper bound on every @repeats */
	u64 evictions; /* since the last flush; counts only segments that had repeated */
};

struct segments *segments_new(size_t bytes_max);
void segments_free(struct segments *segments);
/*
 * Call between jobs. Grows the table if it is crowded, and adds stack effects if @effects is set.
 */
void segments_adapt(struct segments *segments, struct cache *cache, bool effects);
/* Moves one segment's count to the blocks and edges of @cache, and clears its entry. */
void segments_evict(struct segments *segments, struct segment *segment, struct cache *cache);
/* Evicts every segment. */
void segments_flush(struct segments *segments, struct cache *cache);

static inline struct stack_effect *segment_effect(const struct segments *segments,
						  const struct segment *segment)
{
	return &segments->effects[segment - segments->all];
}

#endif
