/* SPDX-License-Identifier: MIT */
/* One thread's blocks, and how often it has seen each of them and each indirect branch's target. */
#ifndef DECODE_FLOW_CACHE_H
#define DECODE_FLOW_CACHE_H

#include "base/table.h"
#include "decode/flow/block.h"

struct edge {
	const struct code *code;
	u64 from, to;
	u64 count;
};

/* Where counts go. */
struct count_sink {
	void (*block)(void *context, const struct block *block);
	void (*edge)(void *context, const struct edge *edge);
	void *context;
};

/* A direct-mapped short cut into a table, which grows with it. Neighbouring code shares its lines.
 */
struct recent {
	void **slots;
	size_t mask;
};

static inline void **recent_slot(const struct recent *recent, const struct code *code, u64 address)
{
	return &recent->slots[(address / 4 + code->id * 0x9e3779b1) & recent->mask];
}

/* It only grows, so its blocks can be read while it does. A full one is replaced. */
struct cache {
	struct recent recent_blocks, recent_edges;
	struct table codes, blocks, spans, edges;
	unsigned int users;
};

struct cache *cache_new(void);
void cache_free(struct cache *cache);
size_t cache_size(const struct cache *cache);
void cache_report(const struct cache *cache, const struct count_sink *sink);

/* The cache's copy of @code, which is what its blocks and edges take. */
const struct code *cache_code(struct cache *cache, const struct code *code);
const struct code *cache_code_by_id(const struct cache *cache, u32 id);

struct block *cache_lookup_block(struct cache *cache, const struct code *code, u64 pc);
struct edge *cache_lookup_edge(struct cache *cache, const struct code *code, u64 from, u64 to);

/* From @pc through the next waypoint. */
static inline struct block *cache_block(struct cache *cache, const struct code *code, u64 pc)
{
	struct block *block = *recent_slot(&cache->recent_blocks, code, pc);

	if (likely(block && block->pc == pc && block->code == code))
		return block;
	return cache_lookup_block(cache, code, pc);
}

/*
 * From @pc up to @end, which is above it, whatever lies between. If it is @cut, its end is no
 * waypoint, and may be in the middle of a T32 instruction.
 */
struct block *cache_span(struct cache *cache, const struct code *code, u64 pc, u64 end, bool cut);

static inline u64 edge_mix(u64 from, u64 to)
{
	return 5 * from + to;
}

static inline struct edge *cache_edge(struct cache *cache, const struct code *code, u64 from,
				      u64 to)
{
	struct edge *edge = *recent_slot(&cache->recent_edges, code, edge_mix(from, to));

	if (likely(edge && edge->from == from && edge->to == to && edge->code == code))
		return edge;
	return cache_lookup_edge(cache, code, from, to);
}

#endif
