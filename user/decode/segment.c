// SPDX-License-Identifier: MIT
#include "decode/segment.h"

#include "decode/segment_table.h"

static inline u32 key_for(u32 code_id, const struct token *token, bool stacked)
{
	return code_id << SEGMENT_CODE_SHIFT | (stacked ? SEGMENT_STACKED : 0) |
	       (token->target == NO_TARGET ? SEGMENT_OPEN : 0);
}

static inline bool matches(const struct segment *segment, u64 pc, u32 key,
			   const struct token *token)
{
	u64 target_differs = (segment->next ^ token->target) & ((u64)(key & SEGMENT_OPEN) - 1);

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

static __always_inline void learn(struct segments *segments, struct flow *flow,
				  const struct token *token, bool stacked)
{
	struct segment *way = token->line;
	u64 pc = flow->pc, gaps = flow->gaps, top = 0;
	bool sure = flow_is_sure(flow);
	struct stack_effect effect;

	if (stacked)
		top = return_stack_watch(&flow->stack, &effect);
	run_plain(flow, token);
	if (!sure || flow->gaps != gaps || !flow_is_sure(flow) ||
	    (stacked && !return_stack_effect(&flow->stack, top, &effect)))
		return;
	if (way->key)
		segments_evict(segments, ++way, flow->work->cache);
	*way = (struct segment){ pc, token->atom_bytes, flow->pc,
				 key_for(flow->code->id, token, stacked), 0 };
	if (stacked)
		*segment_effect(segments, way) = effect;
}

static void promote(const struct segments *segments, struct segment *ways)
{
	swap(ways[0], ways[1]);
	if (segments->effects)
		swap(*segment_effect(segments, &ways[0]), *segment_effect(segments, &ways[1]));
}

/* Counts known segments from @token on, and gives the first that is not one. */
static __always_inline const struct token *repeat(const struct segments *segments,
						  struct flow *flow, const struct token *token,
						  const struct token *end, bool stacked)
{
	const struct token *first = token;
	u32 code_id = flow->code->id;
	u64 pc = flow->pc;

	for (; token < end; token++) {
		struct segment *ways = token->line;
		u32 key = key_for(code_id, token, stacked);

		if (unlikely(!matches(&ways[0], pc, key, token)) ||
		    (stacked && !return_stack_redo(&flow->stack, segment_effect(segments, ways)))) {
			if (!matches(&ways[1], pc, key, token) ||
			    (stacked &&
			     !return_stack_redo(&flow->stack, segment_effect(segments, ways + 1))))
				break;
			promote(segments, ways);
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

static __always_inline void count_batch(struct segments *segments, struct flow *flow,
					const struct token *token, size_t count, bool stacked)
{
	const struct token *end = token + count;

	segments->lookups += count;
	if (segments->lookups > UINT32_MAX - TOKEN_BATCH)
		segments_flush(segments, flow->work->cache);
	for (size_t i = 0; stacked && i < count; i++)
		__builtin_prefetch(segment_effect(segments, token[i].line));
	while (token < end) {
		/* Atoms have come where a target might have, so the target is the stack's. */
		if (stacked && flow->position == AWAITING_TARGET)
			flow_pop_target(flow);
		if (flow_is_sure(flow))
			token = repeat(segments, flow, token, end, stacked);
		if (token < end)
			learn(segments, flow, token++, stacked);
	}
}

void segments_begin(const struct flow *flow, struct tokeniser *tokeniser)
{
	struct segments *segments = flow->work->segments;

	if (segments)
		segments_adapt(segments, flow->work->cache, flow->has_return_stack);
	tokeniser_init(tokeniser, segments ? segments->all : NULL,
		       segments ? segments->line_bits : 0);
}

void segments_decode(struct flow *flow, struct scanner *scanner, struct tokeniser *tokeniser)
{
	struct segments *segments = flow->work->segments;
	struct token tokens[TOKEN_BATCH];
	size_t count;

	while ((count = tokens_read(tokeniser, &scanner->parser, &scanner->at, scanner->end,
				    tokens))) {
		if (segments && flow->has_return_stack)
			count_batch(segments, flow, tokens, count, true);
		else if (segments)
			count_batch(segments, flow, tokens, count, false);
		else
			for (size_t i = 0; i < count; i++)
				run_plain(flow, &tokens[i]);
	}
}
