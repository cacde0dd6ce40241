/* SPDX-License-Identifier: MIT */
/* One thread's cache of memos (see memo.h), with a count of how often each has repeated. */
#ifndef DECODE_ETM4_MEMO_TABLE_H
#define DECODE_ETM4_MEMO_TABLE_H

#include "decode/etm4/token.h"
#include "decode/flow/cache.h"
#include "decode/flow/return_stack.h"

#define MEMO_OPEN BIT(0)    /* its token has no target */
#define MEMO_STACKED BIT(1) /* it has a stack effect */
#define MEMO_CODE_SHIFT 2

struct memo {
	u64 pc;
	u64 atoms; /* as in its token */
	u64 next;  /* the token's target or, if it has none, where its atoms leave the flow */
	u32 key;   /* the ID of its struct code, and the MEMO_ flags */
	union {
		u32 repeats;
		path_ref path; /* if repeats are logged; zero until the first one */
	};
};

/*
 * A cache line holds two ways. A new memo replaces the second and moves to the first when it
 * repeats, so memos that never repeat mostly evict each other.
 */
#define MEMO_WAYS 2

struct memos {
	struct memo *all;
	struct stack_effect *effects; /* parallel to @all; NULL until a source has a return stack */
	unsigned int line_bits;
	struct token_table table; /* @all, as the tokeniser sees it */
	bool logged;		  /* repeats are logged and counted as paths */
	bool has_grown;
	size_t bytes_max;
	u64 lookups;   /* since the last flush; an upper bound on every @repeats */
	u64 evictions; /* since the last flush; counts only memos that had repeated */
};

struct memos *memos_new(size_t bytes_max, bool logged);
void memos_free(struct memos *memos);
/*
 * Call between jobs. Grows the table if it is crowded, and adds stack effects if @effects is set.
 */
void memos_adapt(struct memos *memos, struct cache *cache, bool effects);
/* Moves one memo's count to the blocks and edges of @cache, and clears its entry. */
void memos_evict(struct memos *memos, struct memo *memo, struct cache *cache);
/* Gives @memo a path in @cache. Returns false if it cannot have one. */
bool memo_add_path(const struct memos *memos, struct memo *memo, struct cache *cache);
/* Evicts every memo. */
void memos_flush(struct memos *memos, struct cache *cache);

static inline struct stack_effect *memo_effect(const struct memos *memos, const struct memo *memo)
{
	return &memos->effects[memo - memos->all];
}

#endif
