// SPDX-License-Identifier: MIT
#include "decode/segment.h"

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
	unsigned int set_bits;
	u64 lookups; /* since the last flush: no counter is higher */
};

static size_t set_count(const struct segments *segments)
{
	return BIT(segments->set_bits);
}

struct segments *segments_new(size_t bytes)
{
	struct segments *segments = xnew(struct segments);

	segments->set_bits = 63 - __builtin_clzll(max(bytes / sizeof(struct set), 2));
	bytes = set_count(segments) * sizeof(struct set);
	/* Look-ups are random, so with small pages most of them would miss the TLB. */
	segments->sets = huge_alloc(bytes);
	return segments;
}

void segments_free(struct segments *segments)
{
	huge_free(segments->sets, set_count(segments) * sizeof(struct set));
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

static void learn(struct flow *flow, const struct token *token)
{
	u64 pc = flow->pc, gaps = flow->gaps;
	bool sure = flow_is_sure(flow);
	struct segment *way;

	run_plain(flow, token);
	if (!sure || flow->gaps != gaps || !flow_is_sure(flow))
		return;
	way = token->line;
	if (way->key)
		evict(++way, flow->work->cache);
	*way = (struct segment){ pc, token->atom_bytes, flow->pc, key_for(flow->code->id, token),
				 0 };
}

/* Counts known segments from @token on, and gives the first that is not one. */
static const struct token *repeat(struct flow *flow, const struct token *token,
				  const struct token *end)
{
	const struct token *first = token;
	u32 code_id = flow->code->id;
	u64 pc = flow->pc;

	for (; token < end; token++) {
		struct segment *ways = token->line;
		u32 key = key_for(code_id, token);

		if (unlikely(!matches(&ways[0], pc, key, token))) {
			struct segment second = ways[1];

			if (!matches(&second, pc, key, token))
				break;
			ways[1] = ways[0];
			ways[0] = second;
		}
		ways[0].repeats++;
		pc = ways[0].next;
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
	if (segments->lookups > UINT32_MAX - TOKEN_BATCH)
		segments_flush(segments, flow->work->cache);
	while (token < end) {
		if (flow_is_sure(flow))
			token = repeat(flow, token, end);
		if (token < end)
			learn(flow, token++);
	}
}

/* With a return stack, where a segment leads depends on more than its key. */
static struct segments *usable_segments(const struct flow *flow)
{
	return flow->has_return_stack ? NULL : flow->work->segments;
}

void segments_begin(const struct flow *flow, struct tokeniser *tokeniser)
{
	const struct segments *segments = usable_segments(flow);

	tokeniser_init(tokeniser, segments ? segments->sets : NULL,
		       segments ? segments->set_bits : 0);
}

void segments_decode(struct flow *flow, struct scanner *scanner, struct tokeniser *tokeniser)
{
	struct segments *segments = usable_segments(flow);
	struct token tokens[TOKEN_BATCH];
	size_t count;

	while ((count = tokens_read(tokeniser, &scanner->parser, &scanner->at, scanner->end,
				    tokens))) {
		if (segments)
			count_batch(segments, flow, tokens, count);
		else
			for (size_t i = 0; i < count; i++)
				run_plain(flow, &tokens[i]);
	}
}
