// SPDX-License-Identifier: MIT
#include "support/encoder.h"

enum {
	TRACE_INFO = 0x01,
	TIMESTAMP = 0x02,
	TRACE_ON = 0x04,
	EXCEPTION = 0x06,
	EXCEPTION_RETURN = 0x07,
	CYCLES_F2 = 0x0c,
	CYCLES_F1 = 0x0e,
	CYCLES_F3 = 0x10,
	COMMIT = 0x2d,
	CANCEL_F1 = 0x2e,
	MISPREDICT = 0x30,
	CANCEL_F2 = 0x34,
	CANCEL_F3 = 0x38,
	CONTEXT = 0x81,
	ADDRESS_64_WITH_CONTEXT = 0x85,
	ATOM_F6 = 0xc0,
	ATOM_F2 = 0xd8,
	ATOM_F1 = 0xf6,
	ATOM_F3 = 0xf8,
};

#define MORE 0x80

/* The headers of the IS0 forms. */
static const struct address_headers {
	u8 match, brief, word, whole;
} targets = { 0x90, 0x95, 0x9a, 0x9d }, sources = { 0xb0, 0xb4, 0xb6, 0xb8 };

static void put(struct encoder *encoder, u64 value, unsigned int size)
{
	for (; size--; value >>= 8)
		vec_push(&encoder->bytes, value);
}

static void put_field(struct encoder *encoder, u32 value)
{
	for (; value >= MORE; value >>= 7)
		put(encoder, value | MORE, 1);
	put(encoder, value, 1);
}

/* Writes one packet for the first of @atoms, and gives the number that it holds. */
static size_t put_atoms(struct encoder *encoder, const char *atoms)
{
	static const struct {
		const char *atoms;
		u8 header;
	} patterns[] = {
		{ "NEEEE", 0xf5 }, { "NNNNN", 0xd5 }, { "NENEN", 0xd6 }, { "ENENE", 0xd7 },
		{ "NEEE", 0xdc },  { "NNNN", 0xdd },  { "NENE", 0xde },	 { "ENEN", 0xdf },
	};
	static const u8 plain[] = { 0, ATOM_F1, ATOM_F2, ATOM_F3 };
	size_t count = strlen(atoms), run = min(strspn(atoms, "E"), min(count - 1, 23));
	u8 taken = 0;

	if (run >= 3) {
		put(encoder, ATOM_F6 | (atoms[run] == 'N') << 5 | (run - 3), 1);
		return run + 1;
	}
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (!strncmp(atoms, patterns[i].atoms, strlen(patterns[i].atoms))) {
			put(encoder, patterns[i].header, 1);
			return strlen(patterns[i].atoms);
		}
	}
	count = min(count, 3);
	for (size_t i = 0; i < count; i++)
		taken |= (atoms[i] == 'E') << i;
	put(encoder, plain[count] | taken, 1);
	return count;
}

static void flush_atoms(struct encoder *encoder)
{
	for (const char *atoms = encoder->atoms; *atoms;)
		atoms += put_atoms(encoder, atoms);
	memset(encoder->atoms, 0, sizeof(encoder->atoms));
}

static void put_header(struct encoder *encoder, u8 header)
{
	flush_atoms(encoder);
	put(encoder, header, 1);
}

/* An element beyond the greatest depth commits the oldest. */
static void deepen(struct encoder *encoder)
{
	encoder->depth = min(encoder->depth + 1, encoder->max_depth);
}

void encode_atom(struct encoder *encoder, bool taken)
{
	if (strlen(encoder->atoms) == sizeof(encoder->atoms) - 1)
		flush_atoms(encoder);
	encoder->atoms[strlen(encoder->atoms)] = taken ? 'E' : 'N';
	deepen(encoder);
}

static void remember(struct encoder *encoder, u64 address)
{
	memmove(encoder->history + 1, encoder->history, 2 * sizeof(u64));
	encoder->history[0] = address;
}

static void put_long(struct encoder *encoder, u8 header, u64 address, unsigned int size)
{
	bool thumb = address & 1;

	put_header(encoder, header + thumb);
	put(encoder, thumb ? bits(address, 7, 1) : bits(address, 8, 2), 1);
	put(encoder, thumb ? bits(address, 15, 8) : bits(address, 15, 9), 1);
	put(encoder, address >> 16, size - 2);
}

static void put_address(struct encoder *encoder, const struct address_headers *headers, u64 address)
{
	unsigned int thumb = address & 1, width = 9 - thumb, age = 0;
	u64 changed = address ^ encoder->history[0];

	while (age < 3 && encoder->history[age] != address)
		age++;
	if (age < 3) {
		put_header(encoder, headers->match + age);
	} else if (!(changed >> (width + 8)) && !dice_one_in(encoder->dice, 32)) {
		put_header(encoder, headers->brief + thumb);
		put(encoder, bits(address, width - 1, width - 7) | (changed >> width ? MORE : 0),
		    1);
		put(encoder, address >> width, !!(changed >> width));
	} else if (!(changed >> 32) && !dice_one_in(encoder->dice, 32)) {
		put_long(encoder, headers->word, address, sizeof(u32));
	} else {
		put_long(encoder, headers->whole, address, sizeof(u64));
	}
	remember(encoder, address);
}

void encode_address(struct encoder *encoder, u64 address)
{
	put_address(encoder, &targets, address);
}

void encode_source_address(struct encoder *encoder, u64 address)
{
	put_address(encoder, &sources, address);
	deepen(encoder);
}

static void put_context(struct encoder *encoder, const struct pe_context *context)
{
	const u8 has_id = BIT(7), non_secure = BIT(5);

	put(encoder, has_id | non_secure | context->aarch64 << 4 | context->el, 1);
	put(encoder, context->id, sizeof(u32));
}

void encode_context(struct encoder *encoder, u64 address, const struct pe_context *context)
{
	if (dice_one_in(encoder->dice, 2)) {
		put_long(encoder, ADDRESS_64_WITH_CONTEXT, address, sizeof(u64));
		put_context(encoder, context);
	} else {
		put_header(encoder, CONTEXT);
		put_context(encoder, context);
		put_long(encoder, targets.whole, address, sizeof(u64));
	}
	remember(encoder, address);
}

void encode_mispredicted_atom(struct encoder *encoder, bool taken)
{
	u32 wrong = dice_roll(encoder->dice, min(encoder->max_depth, 8));

	encode_atom(encoder, !taken);
	for (u32 i = 0; i < wrong; i++) {
		if (dice_one_in(encoder->dice, 4))
			encode_address(encoder,
				       encoder->history[0] + 4 * dice_roll(encoder->dice, 999));
		encode_atom(encoder, dice_one_in(encoder->dice, 2));
	}
	if (wrong > 5 || dice_one_in(encoder->dice, 4)) {
		put_header(encoder, CANCEL_F1 | 1);
		put_field(encoder, wrong);
	} else if (wrong > 1) {
		put_header(encoder, CANCEL_F3 | (wrong - 2) << 1);
	} else {
		put_header(encoder, wrong ? CANCEL_F2 : MISPREDICT);
	}
	encoder->depth -= wrong;
}

void encode_commit(struct encoder *encoder, u32 left)
{
	flush_atoms(encoder);
	if (encoder->depth <= left)
		return;
	put(encoder, COMMIT, 1);
	put_field(encoder, encoder->depth - left);
	encoder->depth = left;
}

void encode_sync(struct encoder *encoder)
{
	const u8 has_info = BIT(0), has_depth = BIT(2), has_threshold = BIT(3);

	flush_atoms(encoder);
	put(encoder, 0, 11);
	put(encoder, MORE, 1);
	put(encoder, TRACE_INFO, 1);
	put(encoder,
	    has_info | has_depth * !!encoder->depth | has_threshold * encoder->counts_cycles, 1);
	put(encoder, encoder->counts_cycles, 1);
	if (encoder->depth)
		put_field(encoder, encoder->depth);
	if (encoder->counts_cycles)
		put_field(encoder, CYCLE_THRESHOLD);
	memset(encoder->history, 0, sizeof(encoder->history));
	encoder->has_timestamp = false;
}

void encode_trace_on(struct encoder *encoder)
{
	put_header(encoder, TRACE_ON);
}

void encode_exception(struct encoder *encoder, u8 type, u64 return_address)
{
	put_header(encoder, EXCEPTION);
	put(encoder, type << 1 | 1, 1);
	encode_address(encoder, return_address);
	deepen(encoder);
}

void encode_exception_return(struct encoder *encoder)
{
	put_header(encoder, EXCEPTION_RETURN);
}

void encode_timestamp(struct encoder *encoder, u64 time)
{
	u64 changed = time ^ (encoder->has_timestamp ? encoder->timestamp : 0);

	put_header(encoder, TIMESTAMP);
	for (int shift = 0; !shift || changed >> shift; shift += 7)
		put(encoder, bits(time, shift + 6, shift) | (changed >> (shift + 7) ? MORE : 0), 1);
	encoder->timestamp = time;
	encoder->has_timestamp = true;
}

/* A unit that speculates has TRCIDR0.COMMOPT clear, so its cycle counts also commit. */
void encode_cycles(struct encoder *encoder, u32 cycles)
{
	u32 commit = dice_roll(encoder->dice, encoder->depth + 1);
	bool commits = encoder->max_depth;
	u32 field = commits ? commit - 1 : 0;

	cycles -= CYCLE_THRESHOLD;
	if (cycles < 4 && field < 4) {
		put_header(encoder, CYCLES_F3 | field << 2 | cycles);
	} else if (cycles < 16 && field < 16) {
		put_header(encoder, CYCLES_F2);
		put(encoder, field << 4 | cycles, 1);
	} else {
		put_header(encoder, CYCLES_F1);
		if (commits)
			put_field(encoder, commit);
		put_field(encoder, cycles);
	}
	encoder->depth -= commit;
}
