/* SPDX-License-Identifier: MIT */
/*
 * Nearly all trace consists of a few atom packets followed by an address. We call that a token. The
 * tokeniser reads tokens without branching on the packet type, because branch mispredictions are
 * most of the packet parser's cost.
 */
#ifndef DECODE_ETM4_TOKEN_H
#define DECODE_ETM4_TOKEN_H

#include "protocol/etm4/packet.h"

#define TOKEN_WINDOW 1024
#define TOKEN_VECTOR 16
#define TOKENS_PER_WINDOW (TOKEN_WINDOW / 2 + 1)
/* This cannot be an address, which is either word-aligned or has the THUMB bit set. */
#define NO_TARGET 2

struct token {
	/* Up to eight atom packets, with the oldest in the low byte; or token_of_atoms(). */
	u64 atoms;
	u64 target; /* the address after them, or NO_TARGET */
	void *line; /* the memo table's cache line: see token_hash() */
};

/* The memo table. Each token's cache line is prefetched while later tokens are read. */
struct token_table {
	u8 *lines;
	unsigned int shift; /* turns a hash into a line number */
};

/*
 * Where a packet starts depends on the size of the previous one, and that dependency limits the
 * speed. So vector code first computes, for every byte of a window, what a token that started
 * there would be.
 */
struct tokeniser {
	const u8 *start, *end;
	u8 run[TOKEN_WINDOW + 3 * TOKEN_VECTOR];  /* the number of atom packets */
	u8 size[TOKEN_WINDOW + 3 * TOKEN_VECTOR]; /* of the whole token; zero if there is none */
};

/* Prepares to read one piece. */
static inline void tokeniser_init(struct tokeniser *tokeniser)
{
	tokeniser->start = tokeniser->end = NULL;
}

/*
 * Reads up to TOKENS_PER_WINDOW tokens from *@at, and returns how many. It stops at any other kind
 * of packet, and shortly before @end. It may read the piece's margin beyond @end. The tokens get
 * their lines in @table, unless that is NULL.
 */
size_t tokens_read(struct tokeniser *tokeniser, struct packet_parser *parser, const u8 **at,
		   const u8 *end, struct token *tokens, const struct token_table *table);

/* The token's start is not known yet, so the trace's @previous address stands in for it. */
static inline u64 token_hash(u64 previous, u64 atoms, u64 target)
{
	return ((previous << 18 ^ target) << 18 ^ atoms) * 0x9e3779b97f4a7c15;
}

/* Encodes up to 55 atoms, however they were packed. The low byte is zero, unlike a packet. */
static inline u64 token_of_atoms(u64 atoms, unsigned int count)
{
	return ((atoms & (BIT(count) - 1)) | BIT(count)) << 8;
}

/* Removes the oldest atoms from a token's *@packed ones. Returns their count, up to 64. */
static inline unsigned int token_take_atoms(u64 *packed, u64 *atoms)
{
	unsigned int count = 0;

	if (!(u8)*packed) {
		count = 63 - __builtin_clzll(*packed >> 8);
		*atoms = *packed >> 8 ^ BIT(count);
		*packed = 0;
		return count;
	}
	for (*atoms = 0; *packed; *packed >>= 8) {
		const struct atoms *packet = &atom_packets[(u8)*packed - HEADER_ATOMS];

		if (count + packet->count > 64)
			break;
		*atoms |= (u64)packet->taken << count;
		count += packet->count;
	}
	return count;
}

#endif
