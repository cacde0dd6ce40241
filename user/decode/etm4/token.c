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
	u64 entry[SIZES];  /* the header bits that select an address history entry */
	u64 kept[SIZES];   /* the bits that are kept from that entry */
	u64 low[SIZES];	   /* where the first byte of the payload goes */
	u64 middle[SIZES]; /* where the second byte goes */
	u64 high[SIZES];   /* the payload bytes that need no shift */
	u64 none[SIZES];
	u64 pushed[SIZES];
	u64 atoms[ATOM_PACKETS_MAX + 1]; /* indexed by the number of atom packets */
} masks = {
	.entry = { [SIZE_MATCH] = 3 },
	.kept = { 0, UINT64_MAX, UINT64_MAX << 9, UINT64_MAX << 17, [SIZE_32] = UINT64_MAX << 32 },
	.low = { [SIZE_SHORT... SIZE_64] = 0x1fc },
	.middle = { [SIZE_SHORT_CONTINUED] = 0x1fe00, [SIZE_32... SIZE_64] = 0xfe00 },
	.high = { [SIZE_32] = 0xffff0000, [SIZE_64] = UINT64_MAX << 16 },
	.none = { NO_TARGET },
	.pushed = { [SIZE_MATCH... SIZE_64] = 1 },
	.atoms = { 0, BIT(8) - 1, BIT(16) - 1, BIT(24) - 1, BIT(32) - 1, BIT(40) - 1, BIT(48) - 1,
		   BIT(56) - 1, UINT64_MAX },
};

void tokeniser_init(struct tokeniser *tokeniser, void *table, void *companion,
		    unsigned int line_bits)
{
	tokeniser->table = table ?: tokeniser->run;
	tokeniser->companion = companion;
	tokeniser->shift = 64 - (table ? line_bits : 1);
	tokeniser->start = tokeniser->end = NULL;
}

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

static inline bytes address_sizes(bytes header, bytes next)
{
	bytes form = header - HEADER_ADDRESS;
	bytes continued = (bytes)(next >= (u8)CONTINUES);

	return ((bytes)(form < ADDRESS_HISTORY) & SIZE_MATCH) |
	       ((bytes)(form == ADDRESS_SHORT) & (SIZE_SHORT - continued)) |
	       ((bytes)(form == ADDRESS_32) & SIZE_32) | ((bytes)(form == ADDRESS_64) & SIZE_64);
}

/* Extends each run of atom packets that has reached @length by the run that follows it. */
static inline void extend_runs(u8 *run, size_t size, u8 length)
{
	for (size_t i = 0; i < size; i += TOKEN_VECTOR) {
		bytes here = load(&run[i]);

		store(&run[i], here + ((bytes)(here == length) & load(&run[i + length])));
	}
}

static void classify_window(struct tokeniser *tokeniser, const u8 *start, size_t size)
{
	tokeniser->start = start;
	tokeniser->end = start + size;
	for (size_t i = 0; i < size + 2 * TOKEN_VECTOR; i += TOKEN_VECTOR) {
		bytes header = load(start + i), next = load(start + i + 1);
		bytes atom = (bytes)(header >= HEADER_ATOMS);

		store(&tokeniser->form[i], address_sizes(header, next));
		store(&tokeniser->run[i], -atom - (atom & (bytes)(next >= HEADER_ATOMS)));
	}
	extend_runs(tokeniser->run, size + TOKEN_VECTOR, ATOM_PACKETS_MAX / 4);
	extend_runs(tokeniser->run, size, ATOM_PACKETS_MAX / 2);
}

static inline u64 read_address(const u8 *packet, size_t size, const u64 *newest)
{
	u64 payload = load_le64(packet + 1), base = *(newest - (packet[0] & masks.entry[size]));

	return (base & masks.kept[size]) | (payload << 2 & masks.low[size]) |
	       (payload << 1 & masks.middle[size]) | (payload & masks.high[size]) |
	       masks.none[size];
}

static size_t read_window(const struct tokeniser *tokeniser, u64 *history, const u8 **at,
			  struct token *tokens)
{
	/* New addresses are appended, which avoids shifting the address history. */
	u64 addresses[ADDRESS_HISTORY + TOKEN_BATCH], *newest = &addresses[ADDRESS_HISTORY - 1];
	const u8 *start = tokeniser->start;
	size_t i = *at - start, size = tokeniser->end - start;
	unsigned int shift = tokeniser->shift;
	u8 *table = tokeniser->table, *companion = tokeniser->companion;
	struct token *token = tokens;

	for (int age = 0; age < ADDRESS_HISTORY; age++)
		newest[-age] = history[age];
	for (; i < size && tokeniser->run[i] && token < tokens + TOKEN_BATCH; token++) {
		size_t run = tokeniser->run[i], form = tokeniser->form[i + run];
		u64 atom_bytes = load_le64(start + i) & masks.atoms[run];
		u64 target = read_address(start + i + run, form, newest);
		u64 hash = (*newest * 0x9e3779b97f4a7c15 ^ atom_bytes ^ target << 21) *
			   0xd6e8feb86659fd93;

		*token = (struct token){ atom_bytes, target, table + (hash >> shift) * CACHE_LINE };
		__builtin_prefetch(token->line, true);
		if (companion)
			__builtin_prefetch(companion + (hash >> shift) * 2 * CACHE_LINE);
		newest[1] = target;
		newest += masks.pushed[form];
		i += run + form;
	}
	for (int age = 0; age < ADDRESS_HISTORY; age++)
		history[age] = newest[-age];
	*at = start + i;
	return token - tokens;
}

size_t tokens_read(struct tokeniser *tokeniser, struct packet_parser *parser, const u8 **at,
		   const u8 *end, struct token *tokens)
{
	if (end - *at <= TOKEN_SIZE_MAX || **at < HEADER_ATOMS)
		return 0;
	if (*at >= tokeniser->end)
		classify_window(tokeniser, *at, min(end - *at - TOKEN_SIZE_MAX, TOKEN_WINDOW));
	return read_window(tokeniser, parser->history, at, tokens);
}
