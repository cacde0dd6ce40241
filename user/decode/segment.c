// SPDX-License-Identifier: MIT
#include "decode/segment.h"

#include <sys/mman.h>

#include "decode/token.h"

#define BATCH 128
#define HUGE_PAGE (2 * MIB)
#define OPEN BIT(0)

struct segment {
	u64 pc;
	u64 atom_bytes;
	u64 next; /* the token's target or, if it has none, where its atoms lead */
	u32 key;  /* the code's ID, above OPEN for a token with no target */
	u32 repeats;
};

/* One cache line. A newcomer takes the second way, so what never repeats evicts only its like. */
struct set {
	struct segment ways[2];
};

struct segments {
	struct set *sets;
	unsigned int shift; /* from a hash to an index */
	u64 lookups;	    /* since the last flush: no counter is higher */
};

static size_t set_count(const struct segments *segments)
{
	return BIT(64 - segments->shift);
}

struct segments *segments_new(size_t bytes)
{
	struct segments *segments = xnew(struct segments);

	segments->shift = __builtin_clzll(max(bytes / sizeof(struct set), 2)) + 1;
	bytes = set_count(segments) * sizeof(struct set);
	segments->sets = allocated(aligned_alloc(min(bytes, HUGE_PAGE), bytes));
	/* Look-ups are random, so with small pages most of them would miss the TLB. */
	madvise(segments->sets, bytes, MADV_HUGEPAGE);
	memset(segments->sets, 0, bytes);
	return segments;
}

void segments_free(struct segments *segments)
{
	free(segments->sets);
	free(segments);
}

/* The plain machine left a link for every step but a taken indirect branch, which is the last. */
static void spread(const struct segment *segment, struct cache *cache)
{
	const struct code *code = cache_code_by_id(cache, segment->key >> 1);
	struct block *block = cache_block(cache, code, segment->pc);
	u64 atom_bytes = segment->atom_bytes, atoms;

	while (atom_bytes) {
		for (unsigned int left = token_take_atoms(&atom_bytes, &atoms); left--;
		     atoms >>= 1) {
			block->count[atoms & 1] += segment->repeats;
			if (!block->next[atoms & 1]) {
				cache_edge(cache, code, block_last(block), segment->next & ~THUMB)
					->count += segment->repeats;
				return;
			}
			block = block->next[atoms & 1];
		}
	}
}

static void evict(struct segment *segment, struct cache *cache)
{
	if (segment->repeats)
		spread(segment, cache);
	*segment = (struct segment){ 0 };
}

void segments_flush(struct segments *segments, struct cache *cache)
{
	for (size_t i = 0; i < set_count(segments); i++) {
		struct segment *ways = segments->sets[i].ways;

		if (ways[0].key)
			evict(&ways[0], cache);
		if (ways[1].key)
			evict(&ways[1], cache);
	}
	segments->lookups = 0;
}

static inline struct set *set_for(const struct segments *segments, u64 pc,
				  const struct token *token)
{
	u64 hash = (pc * 0x9e3779b97f4a7c15 ^ token->atom_bytes ^ token->target << 21) *
		   0xd6e8feb86659fd93;

	return &segments->sets[hash >> segments->shift];
}

static inline u32 key_for(u32 code_id, const struct token *token)
{
	return code_id << 1 | (token->target == NO_TARGET);
}

static inline bool matches(const struct segment *segment, u64 pc, u32 key,
			   const struct token *token)
{
	u64 target_differs = (segment->next ^ token->target) & ((u64)(key & OPEN) - 1);

	return !((segment->pc ^ pc) | (segment->atom_bytes ^ token->atom_bytes) |
		 (segment->key ^ key) | target_differs);
}

static inline void run_plain(struct flow *flow, const struct token *token)
{
	u64 atom_bytes = token->atom_bytes, atoms;

	while (atom_bytes) {
		unsigned int count = token_take_atoms(&atom_bytes, &atoms);

		flow_atoms(flow, atoms, count);
	}
	if (token->target != NO_TARGET)
		flow_address(flow, token->target);
}

static void learn(struct segments *segments, struct flow *flow, const struct token *token)
{
	u64 pc = flow->pc, gaps = flow->gaps;
	bool sure = flow_is_sure(flow);
	struct segment *way;

	run_plain(flow, token);
	if (!sure || flow->gaps != gaps || !flow_is_sure(flow))
		return;
	way = set_for(segments, pc, token)->ways;
	if (way->key)
		evict(++way, flow->work->cache);
	*way = (struct segment){ pc, token->atom_bytes, flow->pc, key_for(flow->code->id, token),
				 0 };
}

/* Counts known segments from @token on, and gives the first that is not one. */
static const struct token *repeat(const struct segments *segments, struct flow *flow,
				  const struct token *token, const struct token *end)
{
	const struct token *first = token;
	u32 code_id = flow->code->id;
	u64 pc = flow->pc;

	for (; token < end; token++) {
		struct segment *ways = set_for(segments, pc, token)->ways;
		u32 key = key_for(code_id, token);

		if (unlikely(!matches(&ways[0], pc, key, token))) {
			struct segment second = ways[1];

			if (!matches(&second, pc, key, token))
				break;
			ways[1] = ways[0];
			ways[0] = second;
		}
		ways[0].repeats++;
		/* A branch, so that the next look-up need not wait for this one. */
		pc = token->target;
		if (unlikely(pc == NO_TARGET)) {
			asm("");
			pc = ways[0].next;
		}
	}
	if (token != first) {
		flow->pc = pc;
		flow->position = token[-1].target == NO_TARGET ? AT_WALKED : AT_GIVEN;
	}
	return token;
}

static void count_batch(struct segments *segments, struct flow *flow, const struct token *tokens,
			size_t count)
{
	const struct token *token = tokens, *end = tokens + count;

	segments->lookups += count;
	if (segments->lookups > UINT32_MAX - BATCH)
		segments_flush(segments, flow->work->cache);
	for (size_t i = 1; i < count; i++)
		__builtin_prefetch(set_for(segments, tokens[i - 1].target, &tokens[i]), true);
	while (token < end) {
		if (flow_is_sure(flow))
			token = repeat(segments, flow, token, end);
		if (token < end)
			learn(segments, flow, token++);
	}
}

void segments_decode(struct flow *flow, struct scanner *scanner)
{
	/* With a return stack, where a segment leads depends on more than its key. */
	struct segments *segments = flow->has_return_stack ? NULL : flow->work->segments;
	struct token tokens[BATCH];
	size_t count;

	do {
		count = tokens_read(&scanner->parser, &scanner->at, scanner->end - TOKEN_SIZE_MAX,
				    tokens, BATCH);
		if (segments) {
			count_batch(segments, flow, tokens, count);
			continue;
		}
		for (size_t i = 0; i < count; i++)
			run_plain(flow, &tokens[i]);
	} while (count == BATCH);
}
