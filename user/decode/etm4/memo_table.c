// SPDX-License-Identifier: MIT
#include "decode/etm4/memo_table.h"

#include "decode/etm4/token.h"

/* The initial size suits most programs. A larger one would slow down short traces. */
#define FIRST_BYTES (4 * MIB)
/*
 * The table grows once evictions exceed both of these fractions, of its entries and of the lookups.
 * Rarer evictions cost less than a larger table's cache misses.
 */
#define EVICTIONS_PER_GROWTH 4
#define LOOKUPS_PER_EVICTION 100

static size_t memo_count(const struct memos *memos)
{
	return MEMO_WAYS * BIT(memos->line_bits);
}

static size_t bytes_each(bool effects)
{
	return sizeof(struct memo) + (effects ? sizeof(struct stack_effect) : 0);
}

static unsigned int line_bits_within(size_t bytes, bool effects)
{
	return 63 - __builtin_clzll(max(bytes / bytes_each(effects) / MEMO_WAYS, 2));
}

/* Uses huge pages: lookups are random, so with small pages most would miss the TLB. */
static void allocate(struct memos *memos, unsigned int line_bits, bool effects)
{
	size_t count = MEMO_WAYS * BIT(line_bits);

	memos->line_bits = line_bits;
	memos->all = huge_alloc(count * sizeof(*memos->all));
	memos->effects = effects ? huge_alloc(count * sizeof(*memos->effects)) : NULL;
}

static void release(struct memos *memos)
{
	huge_free(memos->all, memo_count(memos) * sizeof(*memos->all));
	if (memos->effects)
		huge_free(memos->effects, memo_count(memos) * sizeof(*memos->effects));
}

struct memos *memos_new(size_t bytes_max)
{
	struct memos *memos = xnew(struct memos);

	memos->bytes_max = bytes_max;
	allocate(memos, line_bits_within(min(bytes_max, FIRST_BYTES), false), false);
	return memos;
}

void memos_free(struct memos *memos)
{
	release(memos);
	free(memos);
}

void memos_adapt(struct memos *memos, struct cache *cache, bool effects)
{
	bool crowded = memos->evictions > memo_count(memos) / EVICTIONS_PER_GROWTH &&
		       memos->evictions > memos->lookups / LOOKUPS_PER_EVICTION;
	unsigned int line_bits;

	effects |= !!memos->effects;
	line_bits = min(memos->line_bits + (crowded ? 2 : 0),
			line_bits_within(memos->bytes_max, effects));
	if (line_bits == memos->line_bits && effects == !!memos->effects)
		return;
	if (memos->lookups)
		memos_flush(memos, cache);
	release(memos);
	allocate(memos, line_bits, effects);
}

/*
 * Adds a memo's repeats to its blocks and edges. The flow decoder has already linked the blocks,
 * except across taken indirect branches.
 */
static __always_inline void spread(const struct memo *memo, struct cache *cache,
				   struct return_stack *stack, bool undecided)
{
	const struct code *code = cache_code_by_id(cache, memo->key >> MEMO_CODE_SHIFT);
	struct block *block = cache_block(cache, code, memo->pc);
	u64 atom_bytes = memo->atom_bytes, atoms, target = memo->next;

	while (atom_bytes) {
		for (unsigned int left = token_take_atoms(&atom_bytes, &atoms); left--;
		     atoms >>= 1) {
			bool taken = atoms & 1, last = !left && !atom_bytes;

			block->count[taken] += memo->repeats;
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
				target = memo->next;
			cache_edge(cache, code, block_last(block), target & ~THUMB)->count +=
				memo->repeats;
			if (!last)
				block = cache_block(cache, code, target);
		}
	}
}

void memos_evict(struct memos *memos, struct memo *memo, struct cache *cache)
{
	struct return_stack stack;

	memos->evictions += !!memo->repeats;
	if (memo->repeats && memo->key & MEMO_STACKED) {
		return_stack_prime(&stack, memo_effect(memos, memo));
		spread(memo, cache, &stack, memo_effect(memos, memo)->undecided);
	} else if (memo->repeats) {
		spread(memo, cache, NULL, false);
	}
	*memo = (struct memo){ 0 };
}

void memos_flush(struct memos *memos, struct cache *cache)
{
	for (size_t i = 0; i < memo_count(memos); i++)
		if (memos->all[i].key)
			memos_evict(memos, &memos->all[i], cache);
	memos->lookups = memos->evictions = 0;
}
