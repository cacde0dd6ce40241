/* SPDX-License-Identifier: MIT */
/*
 * Nearly all trace consists of a few atom packets followed by an address. We call that a token. The
 * tokeniser reads tokens without branching on the packet type, because branch mispredictions are
 * most of the packet parser's cost.
 */
#ifndef DECODE_ETM4_TOKEN_H
#define DECODE_ETM4_TOKEN_H

#include "protocol/etm4/packet.h"

#define TOKEN_BATCH 256
#define TOKEN_WINDOW 1024
#define TOKEN_VECTOR 16
/* This cannot be an address, which is either word-aligned or has the THUMB bit set. */
#define NO_TARGET 2

struct token {
	u64 atom_bytes; /* up to eight atom packets, with the oldest in the low byte */
	u64 target;	/* the address after them, or NO_TARGET */
	/*
	 * The memo table's cache line, chosen by a hash of the token and the previous address.
	 */
	void *line;
};

/*
 * Where a packet starts depends on the size of the previous one, and that dependency limits the
 * speed. So vector code first computes, for every byte of a window, what a packet that started
 * there would be.
 */
struct tokeniser {
	/* The memo table. Each token's cache line is prefetched while later tokens are read. */
	u8 *table;
	u8 *companion;	    /* also prefetched, with two lines for each of @table's; or NULL */
	unsigned int shift; /* turns a hash into a line number */

	const u8 *start, *end;
	u8 run[TOKEN_WINDOW + 3 * TOKEN_VECTOR];  /* the number of atom packets in a row */
	u8 form[TOKEN_WINDOW + 3 * TOKEN_VECTOR]; /* the size of an address packet, or 0 */
};

/* Prepares to read one piece. @table has 2^@line_bits cache lines, or is NULL. */
void tokeniser_init(struct tokeniser *tokeniser, void *table, void *companion,
		    unsigned int line_bits);

/*
 * Reads up to TOKEN_BATCH tokens from *@at, and returns how many. It stops at any other kind of
 * packet, and shortly before @end. It may read the piece's margin beyond @end.
 */
size_t tokens_read(struct tokeniser *tokeniser, struct packet_parser *parser, const u8 **at,
		   const u8 *end, struct token *tokens);

/*
 * Removes the oldest packets from *@atom_bytes and unpacks them. Returns the atom count, up to 64.
 */
static inline unsigned int token_take_atoms(u64 *atom_bytes, u64 *atoms)
{
	unsigned int count = 0;

	for (*atoms = 0; *atom_bytes; *atom_bytes >>= 8) {
		const struct atoms *packet = &atom_packets[(u8)*atom_bytes - HEADER_ATOMS];

		if (count + packet->count > 64)
			break;
		*atoms |= (u64)packet->taken << count;
		count += packet->count;
	}
	return count;
}

#endif
