// SPDX-License-Identifier: MIT
#include "decode/etm4/memo_table.h"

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
	memos->table = (struct token_table){ (u8 *)memos->all, 64 - line_bits };
	memos->effects = effects ? huge_alloc(count * sizeof(*memos->effects)) : NULL;
}

static void release(struct memos *memos)
{
	huge_free(memos->all, memo_count(memos) * sizeof(*memos->all));
	if (memos->effects)
		huge_free(memos->effects, memo_count(memos) * sizeof(*memos->effects));
}

struct memos *memos_new(size_t bytes_max, bool logged)
{
	struct memos *memos = xnew(struct memos);

	memos->bytes_max = bytes_max;
	memos->logged = logged;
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
	memos->has_grown |= line_bits > memos->line_bits;
	release(memos);
	allocate(memos, line_bits, effects);
}

/* Receives one block of a memo. After a taken indirect branch it gets the @target too. */
typedef void visit_fn(void *context, struct block *block, bool taken, const u64 *target);

/* The flow decoder has already linked the blocks, except across taken indirect branches. */
static __always_inline void walk(const struct memo *memo, struct cache *cache,
				 struct return_stack *stack, visit_fn *visit, void *context)
{
	const struct code *code = cache_code_by_id(cache, memo->key >> MEMO_CODE_SHIFT);
	struct block *block = cache_block(cache, code, memo->pc);
	u64 packed = memo->atoms, atoms, target;

	while (packed) {
		for (unsigned int left = token_take_atoms(&packed, &atoms); left--; atoms >>= 1) {
			bool taken = atoms & 1, last = !left && !packed;

			if (stack)
				return_stack_push_if(stack, block->is_call & taken,
						     block->pc + block->size);
			if (block->next[taken]) {
				visit(context, block, taken, NULL);
				block = block->next[taken];
				continue;
			}
			if (last || !stack || !return_stack_pop(stack, &target))
				target = memo->next;
			visit(context, block, taken, &target);
			if (!last)
				block = cache_block(cache, code, target);
		}
	}
}

static __always_inline void visit_blocks(const struct memos *memos, const struct memo *memo,
					 struct cache *cache, visit_fn *visit, void *context)
{
	struct return_stack stack;

	if (memo->key & MEMO_STACKED) {
		return_stack_prime(&stack, memo_effect(memos, memo));
		walk(memo, cache, &stack, visit, context);
	} else {
		walk(memo, cache, NULL, visit, context);
	}
}

struct repeats {
	struct cache *cache;
	u64 count;
};

static inline void add_repeats(void *context, struct block *block, bool taken, const u64 *target)
{
	const struct repeats *repeats = context;

	block->count[taken] += repeats->count;
	if (target)
		cache_count_edge(repeats->cache, block->code, block_last(block), *target & ~THUMB,
				 repeats->count);
}

void memos_evict(struct memos *memos, struct memo *memo, struct cache *cache)
{
	memos->evictions += !!memo->repeats;
	if (memo->repeats && !memos->logged)
		visit_blocks(memos, memo, cache, add_repeats,
			     &(struct repeats){ cache, memo->repeats });
	*memo = (struct memo){ 0 };
}

struct new_path {
	u32 run_count;
	bool linked; /* the next block continues the last run */
	bool loads_sp;
	u64 length;
	struct block_run runs[PATH_BLOCKS_MAX];
};

static inline void add_to_path(void *context, struct block *block, bool taken, const u64 *target)
{
	struct new_path *path = context;
	struct block_run *run;

	if (!path->linked)
		path->runs[path->run_count++] = (struct block_run){ .block = block };
	run = &path->runs[path->run_count - 1];
	run->atoms |= (u64)taken << run->count++;
	path->linked = !target && run->count < RUN_MAX;
	path->loads_sp |= block_loads_sp(block);
	path->length += block->instructions;
}

bool memo_add_path(const struct memos *memos, struct memo *memo, struct cache *cache)
{
	struct new_path path;

	path.length = path.run_count = 0;
	path.linked = path.loads_sp = false;
	visit_blocks(memos, memo, cache, add_to_path, &path);
	if (path.run_count && !path.loads_sp)
		memo->path =
			paths_add(cache->paths, path.runs, path.run_count, path.length, memo->next);
	return memo->path;
}

void memos_flush(struct memos *memos, struct cache *cache)
{
	for (size_t i = 0; i < memo_count(memos); i++)
		if (memos->all[i].key)
			memos_evict(memos, &memos->all[i], cache);
	memos->lookups = memos->evictions = 0;
}
