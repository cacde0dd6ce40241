// SPDX-License-Identifier: MIT
#include "decode/etm4/token.h"

#define ATOM_PACKETS_MAX 8
#define TOKEN_SIZE_MAX (ATOM_PACKETS_MAX + SIZE_64)

/* The compiler turns this type into SSE2 or NEON. A comparison gives all ones in each true lane. */
typedef u8 bytes __attribute__((vector_size(TOKEN_VECTOR)));

/* Each IS0 address form has a different size, so the size identifies the form. */
enum {
	SIZE_NONE,
	SIZE_MATCH,
	SIZE_SHORT,
	SIZE_SHORT_CONTINUED,
	SIZE_32 = 5,
	SIZE_64 = 9,
	SIZES
};

/* Masks that assemble an address, indexed by the packet's size. */
static const struct {
	u64 entry[SIZES];   /* the header bits that select an address history entry */
	u64 kept[SIZES];    /* the bits that are kept from that entry */
	u64 payload[SIZES]; /* the bits of the payload that are address bits */
	u64 none[SIZES];
	u64 pushed[SIZES];
	u64 atoms[ATOM_PACKETS_MAX + 1]; /* indexed by the number of atom packets */
} masks = {
	.entry = { [SIZE_MATCH] = 3 },
	.kept = { 0, UINT64_MAX, UINT64_MAX << 9, UINT64_MAX << 17, [SIZE_32] = UINT64_MAX << 32 },
	.payload = { [SIZE_SHORT] = 0x7f,
		     [SIZE_SHORT_CONTINUED] = 0xff7f,
		     [SIZE_32] = 0xffff7f7f,
		     [SIZE_64] = ~(u64)0x8080 },
	.none = { NO_TARGET },
	.pushed = { [SIZE_MATCH... SIZE_64] = 1 },
	.atoms = { 0, BIT(8) - 1, BIT(16) - 1, BIT(24) - 1, BIT(32) - 1, BIT(40) - 1, BIT(48) - 1,
		   BIT(56) - 1, UINT64_MAX },
};

/* These use memcpy(), because GCC 14 for arm64 crashes on a vector that is declared may_alias. */
static inline bytes load(const u8 *from)
{
	bytes value;

	memcpy(&value, from, sizeof(value));
	return value;
}

static inline void store(u8 *to, bytes value)
{
	memcpy(to, &value, sizeof(value));
}

/* Returns the size of each address packet, shifted left by four bits. */
static inline bytes shifted_address_sizes(bytes header, bytes next)
{
	bytes form = header - HEADER_ADDRESS;
	bytes continued = (bytes)(next >= (u8)CONTINUES) & 1 << 4;

	return ((bytes)(form < ADDRESS_HISTORY) & SIZE_MATCH << 4) |
	       ((bytes)(form == ADDRESS_SHORT) & (continued | SIZE_SHORT << 4)) |
	       ((bytes)(form == ADDRESS_32) & SIZE_32 << 4) |
	       ((bytes)(form == ADDRESS_64) & SIZE_64 << 4);
}

/*
 * A shape has the number of atom packets in its low four bits, and above them the size of the
 * address that follows. This extends each that is just @length atom packets by the shape after it.
 */
static inline void extend_shapes(u8 *shapes, size_t size, u8 length)
{
	for (size_t i = 0; i < size; i += TOKEN_VECTOR) {
		bytes here = load(&shapes[i]);

		store(&shapes[i], here + ((bytes)(here == length) & load(&shapes[i + length])));
	}
}

static void classify_window(struct tokeniser *tokeniser, const u8 *start, size_t size)
{
	u8 *shapes = tokeniser->run;

	tokeniser->start = start;
	tokeniser->end = start + size;
	for (size_t i = 0; i < size + 2 * TOKEN_VECTOR; i += TOKEN_VECTOR) {
		bytes header = load(start + i);

		store(&shapes[i], shifted_address_sizes(header, load(start + i + 1)) -
					  (bytes)(header >= HEADER_ATOMS));
	}
	extend_shapes(shapes, size + TOKEN_VECTOR, 1);
	extend_shapes(shapes, size + TOKEN_VECTOR, 2);
	extend_shapes(shapes, size, 4);
	for (size_t i = 0; i < size; i += TOKEN_VECTOR) {
		bytes shape = load(&shapes[i]), last = load(&shapes[i + ATOM_PACKETS_MAX]);
		bytes run = shape & 15;

		shape += (bytes)(shape == ATOM_PACKETS_MAX) & (bytes)((last & 15) == 0) & last;
		store(&tokeniser->run[i], run);
		store(&tokeniser->size[i], (run + (shape >> 4)) & (bytes)(run != 0));
	}
	memset(&tokeniser->size[size], 0, TOKEN_SIZE_MAX);
}

/* The payload's first byte moves up by two bits, its second by one, and the rest stay. */
static inline u64 read_address(const u8 *packet, size_t size, const u64 *newest)
{
	u64 payload = load_le64(packet + 1) & masks.payload[size];
	u64 base = *(newest - (packet[0] & masks.entry[size]));
	u64 low = (payload + (u16)payload + 2 * (u64)(u8)payload) | masks.none[size];

	return (base & masks.kept[size]) | low;
}

static __always_inline size_t read_window(const struct tokeniser *tokeniser, u64 *history,
					  const u8 **at, struct token *tokens,
					  struct token_table table, bool hashed)
{
	/* New addresses are appended, which avoids shifting the address history. */
	u64 addresses[ADDRESS_HISTORY + TOKENS_PER_WINDOW];
	u64 *newest = &addresses[ADDRESS_HISTORY - 1];
	const u8 *start = tokeniser->start;
	struct token *token = tokens;
	size_t i = *at - start;

	for (int age = 0; age < ADDRESS_HISTORY; age++)
		newest[-age] = history[age];
	for (size_t size; (size = tokeniser->size[i]); i += size, token++) {
		size_t run = tokeniser->run[i], form = size - run;
		u64 atoms = load_le64(start + i) & masks.atoms[run];
		u64 target = read_address(start + i + run, form, newest);

		token->atoms = atoms;
		token->target = target;
		if (hashed) {
			token->line =
				table.lines +
				(token_hash(*newest, atoms, target) >> table.shift) * CACHE_LINE;
			__builtin_prefetch(token->line, true);
		}
		newest[1] = target;
		newest += masks.pushed[form];
	}
	for (int age = 0; age < ADDRESS_HISTORY; age++)
		history[age] = newest[-age];
	*at = start + i;
	return token - tokens;
}

size_t tokens_read(struct tokeniser *tokeniser, struct packet_parser *parser, const u8 **at,
		   const u8 *end, struct token *tokens, const struct token_table *table)
{
	if (end - *at <= TOKEN_SIZE_MAX || **at < HEADER_ATOMS)
		return 0;
	if (*at >= tokeniser->end)
		classify_window(tokeniser, *at, min(end - *at - TOKEN_SIZE_MAX, TOKEN_WINDOW));
	if (table)
		return read_window(tokeniser, parser->history, at, tokens, *table, true);
	return read_window(tokeniser, parser->history, at, tokens, (struct token_table){ 0 },
			   false);
}
