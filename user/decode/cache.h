/* SPDX-License-Identifier: MIT */
/* One thread's blocks, and how often it has seen each of them and each indirect branch's target. */
#ifndef DECODE_CACHE_H
#define DECODE_CACHE_H

#include "base/table.h"
#include "decode/block.h"

#define RECENT_BITS 16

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

/* It only grows, so its blocks can be read while it does. A full one is replaced. */
struct cache {
	struct block *recent_blocks[1 << RECENT_BITS];
	struct edge *recent_edges[1 << RECENT_BITS];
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
	struct block **recent = &cache->recent_blocks[bits(pc, RECENT_BITS + 1, 2)];

	if (unlikely(!*recent || (*recent)->pc != pc || (*recent)->code != code))
		*recent = cache_lookup_block(cache, code, pc);
	return *recent;
}

/* From @pc up to @end, which is above it, whatever lies between. @cut: its end is no waypoint. */
struct block *cache_span(struct cache *cache, const struct code *code, u64 pc, u64 end, bool cut);

static inline struct edge *cache_edge(struct cache *cache, const struct code *code, u64 from,
				      u64 to)
{
	struct edge **recent = &cache->recent_edges[bits(from * 5 + to, RECENT_BITS + 1, 2)];

	if (unlikely(!*recent || (*recent)->from != from || (*recent)->to != to ||
		     (*recent)->code != code))
		*recent = cache_lookup_edge(cache, code, from, to);
	return *recent;
}

#endif
