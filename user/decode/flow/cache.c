// SPDX-License-Identifier: MIT
#include "decode/flow/cache.h"

#define RECENT_FIRST 16384

struct block_span {
	const struct code *code;
	u64 pc, end;
	u64 cut;
	struct block block;
};

static void recent_resize(struct recent *recent, size_t count)
{
	free(recent->slots);
	recent->slots = xcalloc(count, sizeof(*recent->slots));
	recent->mask = count - 1;
}

static void *remember(struct recent *recent, const struct table *table, const struct code *code,
		      u64 address, void *entry)
{
	if (table->entries.count > recent->mask / 2)
		recent_resize(recent, 4 * (recent->mask + 1));
	*recent_slot(recent, code, address) = entry;
	return entry;
}

static size_t recent_size(const struct recent *recent)
{
	return recent->mask * sizeof(*recent->slots);
}

struct cache *cache_new(void)
{
	struct cache *cache = xnew(struct cache);

	cache->codes = TABLE(struct code, wfx_waypoints);
	cache->blocks = TABLE(struct block, pc);
	cache->spans = TABLE(struct block_span, cut);
	cache->edges = TABLE(struct edge, to);
	recent_resize(&cache->recent_blocks, RECENT_FIRST);
	recent_resize(&cache->recent_edges, RECENT_FIRST);
	return cache;
}

void cache_free(struct cache *cache)
{
	table_clear(&cache->codes);
	table_clear(&cache->blocks);
	table_clear(&cache->spans);
	table_clear(&cache->edges);
	free(cache->recent_blocks.slots);
	free(cache->recent_edges.slots);
	arena_free(&cache->counts);
	paths_free(cache->paths);
	free(cache);
}

size_t cache_size(const struct cache *cache)
{
	return table_size(&cache->codes) + table_size(&cache->blocks) + table_size(&cache->spans) +
	       table_size(&cache->edges) + recent_size(&cache->recent_blocks) +
	       recent_size(&cache->recent_edges) + cache->counts.size;
}

static void report_block(const struct cache *cache, const struct block *block,
			 const struct count_sink *sink)
{
	struct block counted = *block;

	if (cache->counts_apart)
		memcpy(counted.count, block->count_apart, sizeof(counted.count));
	if (counted.count[false] || counted.count[true])
		sink->block(sink->context, &counted, 0);
}

void cache_report(const struct cache *cache, const struct count_sink *sink)
{
	const struct block *block;
	const struct block_span *span;
	const struct edge *edge;

	table_for_each(block, &cache->blocks)
		report_block(cache, block, sink);
	table_for_each(span, &cache->spans)
		report_block(cache, &span->block, sink);
	table_for_each(edge, &cache->edges)
		sink->edge(sink->context, edge);
}

const struct code *cache_code(struct cache *cache, const struct code *code)
{
	struct code *copy = table_get(&cache->codes, code);

	if (!copy->id)
		copy->id = cache->codes.entries.count;
	return copy;
}

const struct code *cache_code_by_id(const struct cache *cache, u32 id)
{
	return cache->codes.entries.at[id - 1];
}

static void fill_block(struct cache *cache, struct block *block, u64 size)
{
	block_read(block, size);
	if (cache->counts_apart)
		block->count_apart = arena_alloc(&cache->counts, sizeof(block->count));
}

struct block *cache_lookup_block(struct cache *cache, const struct code *code, u64 pc)
{
	struct block *block = table_get(&cache->blocks, &(struct block){ .code = code, .pc = pc });

	if (!block->instructions && !block->incomplete)
		fill_block(cache, block, 0);
	return remember(&cache->recent_blocks, &cache->blocks, code, pc, block);
}

struct block *cache_span(struct cache *cache, const struct code *code, u64 pc, u64 end, bool cut)
{
	struct block_span *span =
		table_get(&cache->spans, &(struct block_span){ code, pc, end, cut, { 0 } });
	struct block *block = &span->block;

	if (!block->code) {
		block->code = code;
		block->pc = pc;
		fill_block(cache, block, end - block_start(block));
		if (cut && block_end(block) == end + sizeof(u16) && pc & THUMB) {
			block->size -= sizeof(u16);
			block->last_size -= sizeof(u16);
		}
		block->incomplete = block_end(block) != end;
		if (cut)
			block->waypoint = block->branch = block->indirect = false;
	}
	return block;
}

struct edge *cache_lookup_edge(struct cache *cache, const struct code *code, u64 from, u64 to)
{
	struct edge *edge = table_get(&cache->edges, &(struct edge){ code, from, to, 0 });

	return remember(&cache->recent_edges, &cache->edges, code, edge_mix(from, to), edge);
}
