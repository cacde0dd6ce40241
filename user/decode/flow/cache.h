/* SPDX-License-Identifier: MIT */
/* One decoder thread's cache of blocks and indirect branch edges, with their execution counts. */
#ifndef DECODE_FLOW_CACHE_H
#define DECODE_FLOW_CACHE_H

#include "base/table.h"
#include "decode/flow/paths.h"

struct edge {
	const struct code *code;
	u64 from, to;
	u64 count;
};

/* The callbacks that receive execution counts. */
struct count_sink {
	/*
	 * @cycles were reported at its end. Only decoding in order can place them. NULL if the sink
	 * is only there so that paths are logged.
	 */
	void (*block)(void *context, const struct block *block, u64 cycles);
	void (*edge)(void *context, const struct edge *edge); /* NULL if they are not wanted */
	void *context;
};

/*
 * A direct-mapped cache in front of a hash table, which grows with the table. Nearby addresses map
 * to nearby slots.
 */
struct recent {
	void **slots;
	size_t mask;
};

static inline void **recent_slot(const struct recent *recent, const struct code *code, u64 address)
{
	return &recent->slots[(address / 4 + code->id * 0x9e3779b1) & recent->mask];
}

/*
 * Entries are never moved or removed, so blocks can be read while others are added. A full cache is
 * replaced by a new one.
 */
struct cache {
	struct recent recent_blocks, recent_edges;
	struct table codes, blocks, spans, edges;
	struct paths *paths; /* NULL unless paths are logged */
	bool no_edges;
	bool counts_apart; /* see struct block */
	struct arena counts;
	unsigned int users;
};

struct cache *cache_new(void);
void cache_free(struct cache *cache);

static inline struct cache *cache_get(struct cache *cache)
{
	__atomic_add_fetch(&cache->users, 1, __ATOMIC_RELAXED);
	return cache;
}

/* Its last user frees it. @cache may be NULL. */
static inline void cache_put(struct cache *cache)
{
	if (cache && !__atomic_sub_fetch(&cache->users, 1, __ATOMIC_ACQ_REL))
		cache_free(cache);
}

size_t cache_size(const struct cache *cache);
void cache_report(const struct cache *cache, const struct count_sink *sink);

/* Returns the cache's own copy of @code. The functions below require that copy. */
const struct code *cache_code(struct cache *cache, const struct code *code);
const struct code *cache_code_by_id(const struct cache *cache, u32 id);

struct block *cache_lookup_block(struct cache *cache, const struct code *code, u64 pc);
struct edge *cache_lookup_edge(struct cache *cache, const struct code *code, u64 from, u64 to);

static inline u64 *cache_counts(const struct cache *cache, struct block *block)
{
	return cache->counts_apart ? block->count_apart : block->count;
}

/* Returns the block from @pc through the next waypoint. */
static inline struct block *cache_block(struct cache *cache, const struct code *code, u64 pc)
{
	struct block *block = *recent_slot(&cache->recent_blocks, code, pc);

	if (likely(block && block->pc == pc && block->code == code))
		return block;
	return cache_lookup_block(cache, code, pc);
}

/*
 * Returns the block from @pc up to the higher address @end, even if there are waypoints between.
 * With @cut, the last instruction is not treated as a waypoint, and @end may be in the middle of a
 * T32 instruction.
 */
struct block *cache_span(struct cache *cache, const struct code *code, u64 pc, u64 end, bool cut);

static inline u64 edge_mix(u64 from, u64 to)
{
	return 5 * from + to;
}

static inline void cache_count_edge(struct cache *cache, const struct code *code, u64 from, u64 to,
				    u64 count)
{
	struct edge *edge;

	if (cache->no_edges)
		return;
	edge = *recent_slot(&cache->recent_edges, code, edge_mix(from, to));
	if (unlikely(!edge || edge->from != from || edge->to != to || edge->code != code))
		edge = cache_lookup_edge(cache, code, from, to);
	edge->count += count;
}

#endif
