/* SPDX-License-Identifier: MIT */
/*
 * Nearly all trace is a few atom packets and then an address. This reads such a pair without a
 * branch, since mispredictions are most of what the packet parser costs.
 */
#ifndef DECODE_TOKEN_H
#define DECODE_TOKEN_H

#include "decode/packet.h"

#define TOKEN_SIZE_MAX 17
/* Not an address: those are word-aligned, or have THUMB. */
#define NO_TARGET 2

struct token {
	u64 atom_bytes; /* up to eight packets, the oldest lowest, then zeros */
	u64 target;	/* the address after them, or NO_TARGET */
};

/* Reads up to @limit tokens that begin before @end, and stops at a packet of any other kind. */
size_t tokens_read(struct packet_parser *parser, const u8 **at, const u8 *end, struct token *tokens,
		   size_t limit);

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
