// SPDX-License-Identifier: MIT
#include "decode/etm4/memo.h"

#include "decode/etm4/memo_table.h"

#define BATCH_MIN 96
#define BATCH_MAX (BATCH_MIN + TOKEN_BATCH)

static inline u32 key_for(u32 code_id, const struct token *token, bool stacked)
{
	return code_id << MEMO_CODE_SHIFT | (stacked ? MEMO_STACKED : 0) |
	       (token->target == NO_TARGET ? MEMO_OPEN : 0);
}

static inline bool matches(const struct memo *memo, u64 pc, u32 key, const struct token *token)
{
	u64 target_differs = (memo->next ^ token->target) & ((u64)(key & MEMO_OPEN) - 1);

	return !((memo->pc ^ pc) | (memo->atom_bytes ^ token->atom_bytes) | (memo->key ^ key) |
		 target_differs);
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

static __always_inline void learn(struct memos *memos, struct flow *flow, const struct token *token,
				  bool stacked)
{
	struct memo *way = token->line;
	u64 pc = flow->pc, gaps = flow->gaps, top = 0;
	bool sure = flow_is_reliable(flow);
	struct stack_effect effect;

	if (stacked)
		top = return_stack_watch(&flow->stack, &effect);
	run_plain(flow, token);
	effect.undecided = stacked && flow->position == AWAITING_TARGET;
	if (!sure || flow->gaps != gaps || !(flow_is_reliable(flow) || effect.undecided) ||
	    (stacked && !return_stack_effect(&flow->stack, top, &effect)))
		return;
	if (way->key)
		memos_evict(memos, ++way, flow->work->cache);
	*way = (struct memo){ pc, token->atom_bytes, flow->pc,
			      key_for(flow->code->id, token, stacked), 0 };
	if (stacked)
		*memo_effect(memos, way) = effect;
}

static void promote(const struct memos *memos, struct memo *ways)
{
	swap(ways[0], ways[1]);
	if (memos->effects)
		swap(*memo_effect(memos, &ways[0]), *memo_effect(memos, &ways[1]));
}

/* Counts cached memos, starting at @token. Returns the first token that it did not count. */
static __always_inline const struct token *repeat(const struct memos *memos, struct flow *flow,
						  const struct token *token,
						  const struct token *end, bool stacked)
{
	const struct token *first = token;
	u32 code_id = flow->code->id;
	u64 pc = flow->pc;

	for (; token < end; token++) {
		struct memo *ways = token->line;
		u32 key = key_for(code_id, token, stacked);

		if (unlikely(!matches(&ways[0], pc, key, token)) ||
		    (stacked && !return_stack_redo(&flow->stack, memo_effect(memos, ways)))) {
			if (!matches(&ways[1], pc, key, token) ||
			    (stacked &&
			     !return_stack_redo(&flow->stack, memo_effect(memos, ways + 1))))
				break;
			promote(memos, ways);
		}
		ways[0].repeats++;
		pc = ways[0].next;
		if (stacked && unlikely(memo_effect(memos, ways)->undecided)) {
			flow->pc = pc;
			flow->position = AWAITING_TARGET;
			return token + 1;
		}
	}
	if (token != first) {
		flow->pc = pc;
		flow->position = token[-1].target == NO_TARGET ? AT_INFERRED_PC : AT_TRACED_PC;
	}
	return token;
}

static __always_inline void count_batch(struct memos *memos, struct flow *flow,
					const struct token *token, size_t count, bool stacked)
{
	const struct token *end = token + count;

	memos->lookups += count;
	if (memos->lookups > UINT32_MAX - BATCH_MAX)
		memos_flush(memos, flow->work->cache);
	while (token < end) {
		const struct token *first = token;

		/* Atoms came instead of an address, so the branch target is on the return stack. */
		if (stacked && flow->position == AWAITING_TARGET)
			flow_pop_target(flow);
		if (flow_is_reliable(flow))
			token = repeat(memos, flow, token, end, stacked);
		if (token < end && (token == first || flow->position != AWAITING_TARGET))
			learn(memos, flow, token++, stacked);
	}
}

void memos_begin(const struct flow *flow, struct tokeniser *tokeniser)
{
	struct memos *memos = flow->work->memos;

	if (!memos) {
		tokeniser_init(tokeniser, NULL, NULL, 0);
		return;
	}
	memos_adapt(memos, flow->work->cache, flow->has_return_stack);
	tokeniser_init(tokeniser, memos->all, memos->effects, memos->line_bits);
}

static bool is_timing_packet(u8 header)
{
	return (header & ~1) == HEADER_TIMESTAMP ||
	       (header >= HEADER_CYCLE_COUNT_F2 && header < HEADER_DATA_SYNC);
}

/*
 * Consumes a timestamp or cycle count, or the address that follows one, without ending the batch.
 * Such packets do not affect the path, and a short batch would stall on its prefetches. A timestamp
 * between atoms and their address packet does not split the token. Only used when counting.
 */
static bool absorb(struct log *log, struct scanner *scanner, struct token *last)
{
	u8 header = *scanner->at;
	bool completes = last->target == NO_TARGET && header >= HEADER_ADDRESS && header < HEADER_Q;
	struct packet packet;

	if (scanner->end - scanner->at < PACKET_SIZE_MAX ||
	    !(completes || is_timing_packet(header)))
		return false;
	packet_parse(&scanner->parser, scanner->at, &packet);
	if (packet.kind == PACKET_INVALID)
		return false;
	if (packet.kind == PACKET_CYCLE_COUNT && packet.has_count)
		log_cycles(log, packet.count);
	if (completes)
		last->target = packet.address;
	scanner->at += packet.size;
	return true;
}

static size_t read_batch(struct log *log, struct scanner *scanner, struct tokeniser *tokeniser,
			 struct token tokens[BATCH_MAX])
{
	size_t count = 0, more;

	do {
		more = tokens_read(tokeniser, &scanner->parser, &scanner->at, scanner->end,
				   tokens + count);
		count += more;
		while (more && !log->ordered && absorb(log, scanner, &tokens[count - 1]))
			continue;
	} while (more && count < BATCH_MIN);
	return count;
}

void memos_decode(struct flow *flow, struct scanner *scanner, struct tokeniser *tokeniser)
{
	struct memos *memos = flow->work->memos;
	struct token tokens[BATCH_MAX];
	size_t count;

	while ((count = read_batch(flow->work->log, scanner, tokeniser, tokens))) {
		if (memos && flow->has_return_stack)
			count_batch(memos, flow, tokens, count, true);
		else if (memos)
			count_batch(memos, flow, tokens, count, false);
		else
			for (size_t i = 0; i < count; i++)
				run_plain(flow, &tokens[i]);
	}
}
