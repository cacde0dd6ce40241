// SPDX-License-Identifier: MIT
#include "decode/etm4/segment_table.h"

#include "decode/etm4/token.h"

/* The initial size suits most programs. A larger one would slow down short traces. */
#define FIRST_BYTES (4 * MIB)
/*
 * The table grows once evictions exceed both of these fractions, of its entries and of the lookups.
 * Rarer evictions cost less than a larger table's cache misses.
 */
#define EVICTIONS_PER_GROWTH 4
#define LOOKUPS_PER_EVICTION 100

static size_t segment_count(const struct segments *segments)
{
	return SEGMENT_WAYS * BIT(segments->line_bits);
}

static size_t bytes_each(bool effects)
{
	return sizeof(struct segment) + (effects ? sizeof(struct stack_effect) : 0);
}

static unsigned int line_bits_within(size_t bytes, bool effects)
{
	return 63 - __builtin_clzll(max(bytes / bytes_each(effects) / SEGMENT_WAYS, 2));
}

/* Uses huge pages: lookups are random, so with small pages most would miss the TLB. */
static void allocate(struct segments *segments, unsigned int line_bits, bool effects)
{
	size_t count = SEGMENT_WAYS * BIT(line_bits);

	segments->line_bits = line_bits;
	segments->all = huge_alloc(count * sizeof(*segments->all));
	segments->effects = effects ? huge_alloc(count * sizeof(*segments->effects)) : NULL;
}

static void release(struct segments *segments)
{
	huge_free(segments->all, segment_count(segments) * sizeof(*segments->all));
	if (segments->effects)
		huge_free(segments->effects, segment_count(segments) * sizeof(*segments->effects));
}

struct segments *segments_new(size_t bytes_max)
{
	struct segments *segments = xnew(struct segments);

	segments->bytes_max = bytes_max;
	allocate(segments, line_bits_within(min(bytes_max, FIRST_BYTES), false), false);
	return segments;
}

void segments_free(struct segments *segments)
{
	release(segments);
	free(segments);
}

void segments_adapt(struct segments *segments, struct cache *cache, bool effects)
{
	bool crowded = segments->evictions > segment_count(segments) / EVICTIONS_PER_GROWTH &&
		       segments->evictions > segments->lookups / LOOKUPS_PER_EVICTION;
	unsigned int line_bits;

	effects |= !!segments->effects;
	line_bits = min(segments->line_bits + (crowded ? 2 : 0),
			line_bits_within(segments->bytes_max, effects));
	if (line_bits == segments->line_bits && effects == !!segments->effects)
		return;
	if (segments->lookups)
		segments_flush(segments, cache);
	release(segments);
	allocate(segments, line_bits, effects);
}

/*
 * Adds a segment's repeats to its blocks and edges. The flow decoder has already linked the blocks,
 * except across taken indirect branches.
 */
static __always_inline void spread(const struct segment *segment, struct cache *cache,
				   struct return_stack *stack, bool undecided)
{
	const struct code *code = cache_code_by_id(cache, segment->key >> SEGMENT_CODE_SHIFT);
	struct block *block = cache_block(cache, code, segment->pc);
	u64 atom_bytes = segment->atom_bytes, atoms, target = segment->next;

	while (atom_bytes) {
		for (unsigned int left = token_take_atoms(&atom_bytes, &atoms); left--;
		     atoms >>= 1) {
			bool taken = atoms & 1, last = !left && !atom_bytes;

			block->count[taken] += segment->repeats;
			if (stack)
				return_stack_push_if(stack, block->is_call & taken,
						     block->pc + block->size);
			if (block->next[taken]) {
				block = block->next[taken];
				continue;
			}
			if (last && undecided)
				return;
			if (last || !stack || !return_stack_pop(stack, &target))
				target = segment->next;
			cache_edge(cache, code, block_last(block), target & ~THUMB)->count +=
				segment->repeats;
			if (!last)
				block = cache_block(cache, code, target);
		}
	}
}

void segments_evict(struct segments *segments, struct segment *segment, struct cache *cache)
{
	struct return_stack stack;

	segments->evictions += !!segment->repeats;
	if (segment->repeats && segment->key & SEGMENT_STACKED) {
		return_stack_prime(&stack, segment_effect(segments, segment));
		spread(segment, cache, &stack, segment_effect(segments, segment)->undecided);
	} else if (segment->repeats) {
		spread(segment, cache, NULL, false);
	}
	*segment = (struct segment){ 0 };
}

void segments_flush(struct segments *segments, struct cache *cache)
{
	for (size_t i = 0; i < segment_count(segments); i++)
		if (segments->all[i].key)
			segments_evict(segments, &segments->all[i], cache);
	segments->lookups = segments->evictions = 0;
}
