// SPDX-License-Identifier: MIT
#include "decode/etm4/memo.h"

#include "decode/etm4/memo_table.h"

/* The loops are compiled for each combination of these. */
enum {
	STACKED = 1, /* the trace unit has a return stack */
	LOGGED = 2,  /* repeats are logged as paths */
};

/* A position in a batch. */
struct batch_cursor {
	const struct batch *batch;
	const struct token *token;
	const struct batch_time *time; /* the next that has not been logged */
};

/* Whether the next timestamp comes before the atom of @token that has the index @atom. */
static inline bool time_is_due(const struct batch_cursor *cursor, const struct token *token,
			       u32 atom)
{
	const struct batch *batch = cursor->batch;

	return cursor->time < batch->times + batch->time_count &&
	       batch->tokens + cursor->time->token == token && cursor->time->atoms <= atom;
}

static inline void log_time(struct log *log, const struct batch_time *time)
{
	if (time->is_cycles)
		log_cycles(log, time->time);
	else
		log_value(log, EVENT_TIMESTAMP, 0, time->time);
}

static inline void log_times(struct log *log, struct batch_cursor *cursor, u32 atom)
{
	while (unlikely(time_is_due(cursor, cursor->token, atom)))
		log_time(log, cursor->time++);
}

/* Passes the next token to the flow decoder. */
static inline void run_plain(struct flow *flow, struct batch_cursor *cursor)
{
	const struct token *token = cursor->token;
	u32 done = 0;

	for (u64 packed = token->atoms, atoms; packed;) {
		u32 end = done + token_take_atoms(&packed, &atoms);

		while (unlikely(time_is_due(cursor, token, end - 1))) {
			flow_atoms(flow, atoms, cursor->time->atoms - done);
			atoms >>= cursor->time->atoms - done;
			done = cursor->time->atoms;
			log_times(flow->work->log, cursor, done);
		}
		flow_atoms(flow, atoms, end - done);
		done = end;
	}
	log_times(flow->work->log, cursor, ALL_ATOMS);
	if (token->target != NO_TARGET)
		flow_address(flow, token->target);
	cursor->token++;
}

static inline u32 key_for(u32 code_id, const struct token *token, int mode)
{
	return code_id << MEMO_CODE_SHIFT | (mode & STACKED ? MEMO_STACKED : 0) |
	       (token->target == NO_TARGET ? MEMO_OPEN : 0);
}

static __always_inline void learn(struct memos *memos, struct flow *flow,
				  struct batch_cursor *cursor, int mode)
{
	const struct token *token = cursor->token;
	struct memo *way = token->line;
	u64 pc = flow->pc, gaps = flow->gaps, top = 0;
	bool sure = flow_is_reliable(flow);
	struct stack_effect effect;

	if (mode & STACKED)
		top = return_stack_watch(&flow->stack, &effect);
	run_plain(flow, cursor);
	/* Atoms come next instead of an address, so the branch target is on the return stack. */
	if (mode & STACKED && flow->position == AWAITING_TARGET)
		flow_pop_target(flow);
	if (!sure || flow->gaps != gaps || !flow_is_reliable(flow) ||
	    (mode & STACKED && !return_stack_effect(&flow->stack, top, &effect)))
		return;
	if (way->key)
		memos_evict(memos, ++way, flow->work->cache);
	*way = (struct memo){ pc, token->atoms, flow->pc,
			      .key = key_for(flow->code->id, token, mode) };
	if (mode & STACKED)
		*memo_effect(memos, way) = effect;
}

/* If @memo is the one for @token, this applies its effect on the return stack too. */
static __always_inline bool repeats(const struct memos *memos, struct memo *memo, struct flow *flow,
				    u64 pc, u32 key, const struct token *token, int mode)
{
	u64 target_differs = (memo->next ^ token->target) & ((u64)(key & MEMO_OPEN) - 1);

	if (unlikely((memo->pc ^ pc) | (memo->atoms ^ token->atoms) | (memo->key ^ key) |
		     target_differs))
		return false;
	if (mode & LOGGED && unlikely(!memo->path) &&
	    !memo_add_path(memos, memo, flow->work->cache))
		return false;
	return !(mode & STACKED) || return_stack_redo(&flow->stack, memo_effect(memos, memo));
}

static void promote(const struct memos *memos, struct memo *ways)
{
	swap(ways[0], ways[1]);
	if (memos->effects)
		swap(*memo_effect(memos, &ways[0]), *memo_effect(memos, &ways[1]));
}

/*
 * Counts cached memos, starting at @token, and if LOGGED stores their paths in @refs. Returns the
 * first token that it did not count.
 */
static __always_inline const struct token *repeat(const struct memos *memos, struct flow *flow,
						  const struct token *token,
						  const struct token *end, path_ref *refs, int mode)
{
	const struct token *first = token;
	u32 code_id = flow->code->id;
	u64 pc = flow->pc;

	for (; token < end; token++) {
		struct memo *ways = token->line;
		u32 key = key_for(code_id, token, mode);

		if (unlikely(!repeats(memos, ways, flow, pc, key, token, mode))) {
			if (!repeats(memos, ways + 1, flow, pc, key, token, mode))
				break;
			promote(memos, ways);
		}
		if (mode & LOGGED)
			*refs++ = ways->path;
		else
			ways->repeats++;
		pc = ways->next;
	}
	if (token != first) {
		flow->pc = pc;
		flow->position = token[-1].target == NO_TARGET ? AT_INFERRED_PC : AT_TRACED_PC;
	}
	return token;
}

/* A count that comes before the first of the paths has been logged already. */
static void place_cycles(struct log *log, const struct paths *paths, const path_ref *ref,
			 const struct batch_time *time)
{
	const struct block *block =
		time->atoms ? path_block(paths->all[path_number(*ref)], time->atoms - 1) :
			      path_last_block(paths->all[path_number(ref[-1])]);

	vec_push(&log->block_cycles, (struct block_cycles){ block, time->time });
}

/* Counts and logs the paths that repeat() has stored for the tokens from @address to @end. */
static void log_repeats(struct workspace *work, struct batch_cursor *cursor, const path_ref *refs,
			u64 address, const struct token *end)
{
	const struct batch *batch = cursor->batch;
	const struct batch_time *times_end = batch->times + batch->time_count;
	const struct paths *paths = work->cache->paths;
	size_t count = end - cursor->token, first = cursor->token - batch->tokens;
	struct log_entry *entry = log_paths(work->log, address & ~THUMB, count);
	u32 starts[BATCH_MAX + 1], length = entry->instructions;
	u64 *repeats = paths->repeats;

	for (size_t i = 0; i < count; i++) {
		repeats[path_number(refs[i])]++;
		starts[i] = length;
		length += path_length(refs[i]);
	}
	entry->instructions = starts[count] = length;
	for (; cursor->time < times_end && cursor->time->token - first < count; cursor->time++) {
		const struct batch_time *time = cursor->time;
		size_t i = time->token - first;
		u32 position = starts[i + (time->atoms == ALL_ATOMS)];

		if (time->is_cycles) {
			place_cycles(work->log, paths, refs + i, time);
			continue;
		}
		if (batch->joins && time->atoms)
			position +=
				path_prefix_length(paths->all[path_number(refs[i])], time->atoms);
		log_path_time(work->log, entry, (struct time_point){ position, time->time });
	}
}

static __always_inline void count_batch(struct memos *memos, struct flow *flow,
					struct batch_cursor *cursor, int mode)
{
	const struct token *end = cursor->token + cursor->batch->count;
	struct log *log = flow->work->log;

	memos->lookups += cursor->batch->count;
	if (memos->lookups > UINT32_MAX - BATCH_MAX)
		memos_flush(memos, flow->work->cache);
	if (mode & STACKED && flow->position == AWAITING_TARGET)
		flow_pop_target(flow);
	while (cursor->token < end) {
		path_ref *refs = mode & LOGGED ? vec_reserve(&log->paths, BATCH_MAX) : NULL;
		const struct token *token = cursor->token;
		u64 pc = flow->pc;

		if (mode & LOGGED)
			log_times(log, cursor, 0);
		if (flow_is_reliable(flow))
			token = repeat(memos, flow, token, end, refs, mode);
		if (mode & LOGGED && token != cursor->token)
			log_repeats(flow->work, cursor, refs, pc, token);
		cursor->token = token;
		if (token < end)
			learn(memos, flow, cursor, mode);
	}
}

static void run_batch(struct flow *flow, const struct batch *batch, struct memos *memos)
{
	struct batch_cursor cursor = { batch, batch->tokens, batch->times };

	if (!memos)
		while (cursor.token < batch->tokens + batch->count)
			run_plain(flow, &cursor);
	else if (!memos->logged && !flow->has_return_stack)
		count_batch(memos, flow, &cursor, 0);
	else if (!memos->logged)
		count_batch(memos, flow, &cursor, STACKED);
	else if (!flow->has_return_stack)
		count_batch(memos, flow, &cursor, LOGGED);
	else
		count_batch(memos, flow, &cursor, LOGGED | STACKED);
}

/*
 * Joining takes time, but saves misses. Timestamps alone make it worth while only for a program
 * with many paths, and only when a miss also has to be logged.
 */
static bool should_join(const struct source *source, const struct memos *memos)
{
	return source->regs[TRCCONFIGR] & (TRCCONFIGR_RS | TRCCONFIGR_CCI) ||
	       (source_has_timestamps(source) && memos->logged && memos->has_grown);
}

void memos_begin(const struct flow *flow, struct batch *batch)
{
	struct memos *memos = flow->work->memos;

	if (memos)
		memos_adapt(memos, flow->work->cache, flow->has_return_stack);
	batch->table = memos ? &memos->table : NULL;
	batch->companion = memos && flow->has_return_stack ? (u8 *)memos->effects : NULL;
	batch->absorbs = memos;
	batch->keeps_times = flow->work->log->ordered;
	batch->keeps_cycles = memos && flow->work->places_cycles;
	batch->joins = batch->keeps_cycles || (memos && should_join(flow->source, memos));
	batch_init(batch);
}

void memos_decode(struct flow *flow, struct scanner *scanner, struct batch *batch)
{
	struct log *log = flow->work->log;

	while (batch_read(batch, scanner))
		run_batch(flow, batch, flow->work->memos);
	batch_finish(batch);
	run_batch(flow, batch, NULL);
	for (size_t i = 0; i < batch->time_count; i++)
		if (batch->times[i].token == batch->count)
			log_time(log, &batch->times[i]);
	log_block_cycles(log);
	if (batch->cycles)
		log_cycles(log, batch->cycles);
	batch->cycles = batch->count = batch->time_count = 0;
}
