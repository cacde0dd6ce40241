// SPDX-License-Identifier: MIT
#include "protocol/spe/parser.h"

#define HEADER_PADDING 0x00
#define HEADER_END 0x01
#define HEADER_EXTENDED 0x20 /* its low two bits extend the index in a second byte */
#define HEADER_TYPE 0x48     /* plus the class */
#define HEADER_CONTEXT 0x64  /* plus the index, as are the next two */
#define HEADER_COUNTER 0x98
#define HEADER_ADDRESS 0xb0
#define HEADER_TIMESTAMP 0x71
#define HEADER_EVENTS(size) (0x42 | (size) << 4)
#define HEADER_SOURCE(size) (0x43 | (size) << 4)

#define CLASS_MEMORY 1
#define CLASS_BRANCH 2
#define SUBCLASS_STORE BIT(0)
#define ADDRESS_BITS 56

/* A packet gives a field, or else is one of these. */
enum {
	PACKET_IGNORED = FIELD_COUNT,
	PACKET_SPECIAL, /* padding, an end, an extended header, or invalid */
};

enum outcome {
	MORE,
	WHOLE,
	SHORT,
	INVALID,
};

/* By header, and biased so that a header that is not listed is special. */
#define GIVES(field) ((field) ^ PACKET_SPECIAL)
static const u8 packets[256] = {
	[HEADER_ADDRESS] = GIVES(FIELD_PC),
	[HEADER_ADDRESS + 1] = GIVES(FIELD_TARGET),
	[HEADER_ADDRESS + 2] = GIVES(FIELD_DATA_ADDRESS),
	[HEADER_ADDRESS + 3] = GIVES(FIELD_PHYSICAL_ADDRESS),
	[HEADER_ADDRESS + 4] = GIVES(FIELD_PREVIOUS_TARGET),
	[HEADER_ADDRESS + 5 ... HEADER_ADDRESS + 7] = GIVES(PACKET_IGNORED),
	[HEADER_COUNTER] = GIVES(FIELD_LATENCY),
	[HEADER_COUNTER + 1] = GIVES(FIELD_ISSUE_LATENCY),
	[HEADER_COUNTER + 2] = GIVES(FIELD_TRANSLATION_LATENCY),
	[HEADER_COUNTER + 3 ... HEADER_COUNTER + 7] = GIVES(PACKET_IGNORED),
	[HEADER_CONTEXT] = GIVES(FIELD_CONTEXT_EL1),
	[HEADER_CONTEXT + 1] = GIVES(FIELD_CONTEXT_EL2),
	[HEADER_CONTEXT + 2 ... HEADER_CONTEXT + 3] = GIVES(PACKET_IGNORED),
	[HEADER_TYPE... HEADER_TYPE + CLASS_BRANCH] = GIVES(FIELD_SUBCLASS),
	[HEADER_EVENTS(0)] = GIVES(FIELD_EVENTS),
	[HEADER_EVENTS(1)] = GIVES(FIELD_EVENTS),
	[HEADER_EVENTS(2)] = GIVES(FIELD_EVENTS),
	[HEADER_EVENTS(3)] = GIVES(FIELD_EVENTS),
	[HEADER_SOURCE(0)] = GIVES(FIELD_SOURCE),
	[HEADER_SOURCE(1)] = GIVES(FIELD_SOURCE),
	[HEADER_SOURCE(2)] = GIVES(FIELD_SOURCE),
	[HEADER_SOURCE(3)] = GIVES(FIELD_SOURCE),
	[HEADER_TIMESTAMP] = GIVES(FIELD_TIMESTAMP),
};

/* One record as it is read. */
struct reading {
	const u8 *at, *end;
	u64 end_offset;
	u64 *fields;
	u32 present;
	u8 class;
};

static inline u64 load_payload(const u8 *at, const u8 *end, unsigned int size)
{
	u64 value = 0;

	if (likely(end - at >= (long)sizeof(value)))
		return load_le64(at) & UINT64_MAX >> (64 - 8 * size);
	while (size--)
		value = value << 8 | at[size];
	return value;
}

/* A field that comes twice means that the record was cut short, and that another follows. */
static inline enum outcome read_field(struct reading *reading, unsigned int field)
{
	const u8 header = *reading->at++;
	unsigned int size = 1 << bits(header, 5, 4);

	if (unlikely(reading->end - reading->at < size))
		return SHORT;
	if (likely(field != PACKET_IGNORED)) {
		if (unlikely(reading->present & BIT(field)))
			return INVALID;
		reading->present |= BIT(field);
		reading->fields[field] = load_payload(reading->at, reading->end, size);
		reading->class = field == FIELD_SUBCLASS ? header - HEADER_TYPE : reading->class;
	}
	reading->at += size;
	return field == FIELD_TIMESTAMP ? WHOLE : MORE;
}

/* The first version of the architecture had a packet that skips to a multiple of @size. */
static inline enum outcome read_alignment(struct reading *reading, unsigned int size)
{
	long left = reading->end - reading->at;
	long length = 2 + (left - 2 - reading->end_offset) % size;

	if (left < length)
		return SHORT;
	reading->at += length;
	return MORE;
}

static inline enum outcome read_extended(struct reading *reading)
{
	unsigned int high = bits(*reading->at, 1, 0), second;

	if (reading->end - reading->at < 2)
		return SHORT;
	second = reading->at[1];
	if (!second)
		return read_alignment(reading, 2 << high);
	if ((second & ~7) != HEADER_ADDRESS && (second & ~7) != HEADER_COUNTER)
		return INVALID;
	reading->at++;
	return read_field(reading, high ? PACKET_IGNORED : GIVES(packets[second]));
}

static inline enum outcome read_packet(struct reading *reading)
{
	u8 header;

	if (unlikely(reading->at == reading->end))
		return SHORT;
	header = *reading->at;
	if (likely(packets[header]))
		return read_field(reading, GIVES(packets[header]));
	if ((header & ~3) == HEADER_EXTENDED)
		return read_extended(reading);
	reading->at++;
	return header == HEADER_PADDING ? MORE : header == HEADER_END ? WHOLE : INVALID;
}

/* The top byte of an address holds its exception level or its tag. */
static void finish_addresses(struct operation *operation)
{
	u64 *fields = operation->fields;

	operation->el = bits(fields[FIELD_PC], 62, 61);
	operation->target_el = bits(fields[FIELD_TARGET], 62, 61);
	fields[FIELD_PC] = sign_extend(fields[FIELD_PC], ADDRESS_BITS);
	fields[FIELD_TARGET] = sign_extend(fields[FIELD_TARGET], ADDRESS_BITS);
	fields[FIELD_PREVIOUS_TARGET] = sign_extend(fields[FIELD_PREVIOUS_TARGET], ADDRESS_BITS);
	fields[FIELD_DATA_ADDRESS] = sign_extend(fields[FIELD_DATA_ADDRESS], ADDRESS_BITS);
	fields[FIELD_PHYSICAL_ADDRESS] = bits(fields[FIELD_PHYSICAL_ADDRESS], ADDRESS_BITS - 1, 0);
}

static enum operation_kind kind_of(unsigned int class, u64 subclass)
{
	if (class == CLASS_MEMORY)
		return subclass & SUBCLASS_STORE ? OPERATION_STORE : OPERATION_LOAD;
	return class == CLASS_BRANCH ? OPERATION_BRANCH : OPERATION_OTHER;
}

/* Any byte of a payload may look like a header, so a search asks more of what it finds. */
static bool is_plausible(const struct spe_parser *parser, const struct reading *reading)
{
	const u32 usual = BIT(FIELD_EVENTS) | BIT(FIELD_SUBCLASS);

	if (!(reading->present & BIT(FIELD_PC)))
		return false;
	return !parser->searching ||
	       ((reading->present & usual) == usual && !bits(reading->fields[FIELD_PC], 1, 0));
}

/* GCC clears the whole array with a string instruction, which is slow to start. */
static void clear_fields(u64 *fields)
{
	memset(fields, 0, FIELD_CONTEXT_EL1 * sizeof(*fields));
	memset(fields + FIELD_CONTEXT_EL1, 0, (FIELD_COUNT - FIELD_CONTEXT_EL1) * sizeof(*fields));
}

static enum outcome read_record(struct spe_parser *parser, struct operation *operation)
{
	size_t left = parser->end - parser->at, room = min(left, SPE_RECORD_MAX);
	u64 offset = parser->end_offset - left;
	struct reading reading = { parser->at, parser->at + room, offset + room,
				   .fields = operation->fields };
	enum outcome outcome;

	clear_fields(operation->fields);
	do
		outcome = read_packet(&reading);
	while (outcome == MORE);
	if (outcome == SHORT && room < SPE_RECORD_MAX)
		return SHORT;
	if (outcome != WHOLE || !is_plausible(parser, &reading))
		return INVALID;
	operation->offset = offset;
	operation->present = reading.present;
	operation->kind = kind_of(reading.class, operation->fields[FIELD_SUBCLASS]);
	operation->source = SOURCE_UNKNOWN;
	finish_addresses(operation);
	parser->at = reading.at;
	return WHOLE;
}

/* Every core begins a record with the instruction's address. */
static void search(struct spe_parser *parser, const u8 *from)
{
	const u8 *found = memchr(from, HEADER_ADDRESS, parser->end - from) ?: parser->end;

	parser->skipped += found - parser->at;
	parser->at = found;
	parser->searching = true;
}

static void skip_padding(struct spe_parser *parser)
{
	while (parser->at < parser->end && *parser->at == HEADER_PADDING)
		parser->at++;
}

bool spe_next(struct spe_parser *parser, struct operation *operation)
{
	enum outcome outcome;

	skip_padding(parser);
	if (parser->searching && parser->at < parser->end)
		search(parser, parser->at);
	while (parser->at < parser->end && (outcome = read_record(parser, operation)) != SHORT) {
		if (outcome == WHOLE) {
			parser->searching = false;
			return true;
		}
		search(parser, parser->at + 1);
	}
	return false;
}

void spe_drop_rest(struct spe_parser *parser)
{
	parser->skipped += parser->end - parser->at;
	parser->at = parser->end;
	parser->searching = false;
}
