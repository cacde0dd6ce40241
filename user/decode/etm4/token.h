/* SPDX-License-Identifier: MIT */
/*
 * Nearly all trace is a few atom packets and then an address. This reads such pairs without a
 * branch, since mispredictions are most of what the packet parser costs.
 */
#ifndef DECODE_ETM4_TOKEN_H
#define DECODE_ETM4_TOKEN_H

#include "decode/etm4/packet.h"

#define TOKEN_BATCH 256
#define TOKEN_WINDOW 1024
#define TOKEN_VECTOR 16
/* Not an address: those are word-aligned, or have THUMB. */
#define NO_TARGET 2

struct token {
	u64 atom_bytes; /* up to eight packets, the oldest lowest, then zeros */
	u64 target;	/* the address after them, or NO_TARGET */
	void *line;	/* of the table, by a hash of both and of the address before them */
};

/*
 * Where each packet ends depends on the one before, and that chain sets the pace. So vector code
 * first works out, for every byte of a window, what would follow if a packet began there.
 */
struct tokeniser {
	/* Each token's cache line of this table is fetched while the next tokens are read. */
	u8 *table;
	u8 *companion;	    /* likewise, with two lines to each of those; or NULL */
	unsigned int shift; /* from a hash to a line's number */

	const u8 *start, *end;
	u8 run[TOKEN_WINDOW + 3 * TOKEN_VECTOR];  /* the number of atom packets in a row */
	u8 form[TOKEN_WINDOW + 3 * TOKEN_VECTOR]; /* the size of an address packet, or 0 */
};

/* For one piece. @table has 2^@line_bits cache lines, or is NULL. */
void tokeniser_init(struct tokeniser *tokeniser, void *table, void *companion,
		    unsigned int line_bits);

/*
 * Reads up to TOKEN_BATCH tokens from *@at, and gives their number. It stops at a packet of another
 * kind and before @end, after which a piece's margin may be read.
 */
size_t tokens_read(struct tokeniser *tokeniser, struct packet_parser *parser, const u8 **at,
		   const u8 *end, struct token *tokens);

/* Unpacks and removes the oldest packets of *@atom_bytes, as many as make 64 atoms at most. */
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
