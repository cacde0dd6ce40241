// SPDX-License-Identifier: MIT
#include "decode/token.h"

#define TOP_BITS 0x8080808080808080

/* How to read what follows the atoms. All zeros is a packet that holds no IS0 address. */
struct form {
	u64 kept;   /* the bits that come from the history */
	u64 high;   /* the bits of the payload that stand in their own place */
	u32 middle; /* where the payload's second byte goes */
	u16 low;    /* and its first */
	u8 entry;   /* of the history */
	u8 size;
};

#define LOW 0x1fc
#define MIDDLE_SHORT 0x1fe00
#define MIDDLE_LONG 0xfe00
/* The index is the header, and bit 7 of the next byte above it. */
#define BOTH(header, ...) [header] = { __VA_ARGS__ }, [(header) + 256] = { __VA_ARGS__ }
#define MATCH(n) BOTH(HEADER_ADDRESS + ADDRESS_MATCH + (n), UINT64_MAX, 0, 0, 0, n, 1)

static const struct form forms[512] = {
	MATCH(0),
	MATCH(1),
	MATCH(2),
	[HEADER_ADDRESS + ADDRESS_SHORT] = { UINT64_MAX << 9, 0, 0, LOW, 0, 2 },
	[HEADER_ADDRESS + ADDRESS_SHORT + 256] = { UINT64_MAX << 17, 0, MIDDLE_SHORT, LOW, 0, 3 },
	BOTH(HEADER_ADDRESS + ADDRESS_32, UINT64_MAX << 32, 0xffff0000, MIDDLE_LONG, LOW, 0, 5),
	BOTH(HEADER_ADDRESS + ADDRESS_64, 0, UINT64_MAX << 16, MIDDLE_LONG, LOW, 0, 9),
};

static inline u64 choose(u64 mask, u64 if_set, u64 if_clear)
{
	return if_clear ^ ((if_set ^ if_clear) & mask);
}

size_t tokens_read(struct packet_parser *parser, const u8 **at, const u8 *end, struct token *tokens,
		   size_t limit)
{
	u64 *history = parser->history;
	const u8 *p = *at;
	size_t count = 0;

	for (; count < limit && p < end; count++) {
		/* An atom header has both of its top bits set. */
		u64 word = load_le64(p), others = ~(word & word << 1) & TOP_BITS;
		u64 atom_bytes = word & (((others & -others) >> 7) - 1);
		const struct form *form;
		u64 payload, address, mask, first = history[0], second = history[1];

		if (!atom_bytes)
			break;
		p += others ? __builtin_ctzll(others) / 8 : 8;
		form = &forms[p[0] | (p[1] & CONTINUES) << 1];
		payload = load_le64(p + 1);
		address = (history[form->entry] & form->kept) | (payload & form->high) |
			  (payload << 1 & form->middle) | (payload << 2 & form->low);
		p += form->size;

		mask = -(u64)(form->size != 0);
		history[2] = choose(mask, second, history[2]);
		history[1] = choose(mask, first, second);
		history[0] = choose(mask, address, first);
		tokens[count] = (struct token){ atom_bytes, choose(mask, address, NO_TARGET) };
	}
	*at = p;
	return count;
}
