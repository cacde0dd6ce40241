// SPDX-License-Identifier: MIT
#include "protocol/etm4/packet.h"

#define ALL_E(n) ((1u << (n)) - 1)
#define F6_E(n)                         \
	{                               \
		ALL_E((n) + 4), (n) + 4 \
	}
#define F6_N(n)                         \
	{                               \
		ALL_E((n) + 3), (n) + 4 \
	}
#define SEVEN(f, n) f(n), f((n) + 1), f((n) + 2), f((n) + 3), f((n) + 4), f((n) + 5), f((n) + 6)

/* clang-format off */
const struct atoms atom_packets[64] = {
	SEVEN(F6_E, 0), SEVEN(F6_E, 7), SEVEN(F6_E, 14),		/* format 6, ending in E */
	{ 0x00, 5 }, { 0x0a, 5 }, { 0x15, 5 },				/* format 5 */
	{ 0, 2 }, { 1, 2 }, { 2, 2 }, { 3, 2 },				/* format 2 */
	{ 0xe, 4 }, { 0x0, 4 }, { 0xa, 4 }, { 0x5, 4 },			/* format 4 */
	SEVEN(F6_N, 0), SEVEN(F6_N, 7), SEVEN(F6_N, 14),		/* format 6, ending in N */
	{ 0x1e, 5 },							/* format 5 */
	{ 0, 1 }, { 1, 1 },						/* format 1 */
	{ 0, 3 }, { 1, 3 }, { 2, 3 }, { 3, 3 }, { 4, 3 }, { 5, 3 }, { 6, 3 }, { 7, 3 },
};
/* clang-format on */

enum {
	INFO_SECTION,
	KEY_SECTION,
	SPEC_SECTION,
	CYCT_SECTION,
	WNDW_SECTION,
	SECTION_COUNT
};

#define FIELD_BYTES_MAX 5
#define CYCLE_BYTES_MAX 3
#define TIMESTAMP_GROUPS 8

#define CONTEXT_NSE BIT(3)
#define CONTEXT_SF BIT(4)
#define CONTEXT_NS BIT(5)
#define CONTEXT_V BIT(6)
#define CONTEXT_C BIT(7)

#define EXCEPTION_E0 BIT(0)
#define EXCEPTION_E1 BIT(6)

struct packet_reader {
	struct packet_parser *parser;
	struct packet *packet;
	const u8 *at;
};

static u32 reg(const struct packet_reader *c, enum trace_register name)
{
	return c->parser->source->regs[name];
}

static bool is_ete(const struct packet_reader *c)
{
	return c->parser->source->protocol == PROTOCOL_ETE;
}

static u64 take(struct packet_reader *c, unsigned int size)
{
	u64 value = size ? bits(load_le64(c->at), 8 * size - 1, 0) : 0;

	c->at += size;
	return value;
}

/* Reads a field of at most @limit bytes, with seven bits in each and the low bits first. */
static u32 take_field(struct packet_reader *c, unsigned int limit)
{
	u64 value = 0;

	for (unsigned int i = 0; i < limit; i++) {
		u8 byte = *c->at++;

		value |= bits(byte, 6, 0) << 7 * i;
		if (!(byte & CONTINUES))
			break;
	}
	return value;
}

static void set_address(struct packet_reader *c, u64 address)
{
	u64 *history = c->parser->history;

	history[2] = history[1];
	history[1] = history[0];
	history[0] = address;
	c->packet->address = address;
	c->packet->has_address = true;
}

static u64 replace_low(u64 old, u64 low, unsigned int width)
{
	return width < 64 ? (old >> width << width) | low : low;
}

static void take_short_address(struct packet_reader *c, bool thumb)
{
	unsigned int width = thumb ? 8 : 9;
	u8 first = *c->at++;
	u64 low = bits(first, 6, 0) << (width - 7) | thumb;

	if (first & CONTINUES) {
		low |= take(c, 1) << width;
		width += 8;
	}
	set_address(c, replace_low(c->parser->history[0], low, width));
}

static void take_long_address(struct packet_reader *c, bool thumb, unsigned int size)
{
	u64 raw = take(c, size), low;

	if (thumb)
		low = replace_low(raw, bits(raw, 6, 0) << 1 | THUMB, 8);
	else
		low = replace_low(raw, bits(raw, 14, 8) << 9 | bits(raw, 6, 0) << 2, 16);
	set_address(c, replace_low(c->parser->aarch32 ? 0 : c->parser->history[0], low, 8 * size));
}

static bool take_address(struct packet_reader *c, unsigned int form)
{
	switch (form) {
	case ADDRESS_MATCH ... ADDRESS_MATCH + ADDRESS_HISTORY - 1:
		set_address(c, c->parser->history[form]);
		return true;
	case ADDRESS_SHORT ... ADDRESS_SHORT + 1:
		take_short_address(c, form - ADDRESS_SHORT);
		return true;
	case ADDRESS_32 ... ADDRESS_32 + 1:
		take_long_address(c, form - ADDRESS_32, sizeof(u32));
		return true;
	case ADDRESS_64 ... ADDRESS_64 + 1:
		take_long_address(c, form - ADDRESS_64, sizeof(u64));
		return true;
	default:
		return false;
	}
}

static void take_context(struct packet_reader *c)
{
	struct context *context = &c->parser->context;
	u8 info = *c->at++;

	context->el = bits(info, 1, 0);
	context->aarch64 = info & CONTEXT_SF;
	if (info & CONTEXT_NSE)
		context->security = info & CONTEXT_NS ? SECURITY_REALM : SECURITY_ROOT;
	else
		context->security = info & CONTEXT_NS ? SECURITY_NON_SECURE : SECURITY_SECURE;
	if (info & CONTEXT_V) {
		context->vmid = take(c, min(TRCIDR2_VMIDSIZE(reg(c, TRCIDR2)), sizeof(u32)));
		context->has_vmid = true;
	}
	if (info & CONTEXT_C) {
		context->id = take(c, min(TRCIDR2_CIDSIZE(reg(c, TRCIDR2)), sizeof(u32)));
		context->has_id = true;
	}
	c->parser->aarch32 = !context->aarch64;
	c->packet->context = *context;
	c->packet->has_context = true;
}

static bool take_address_or_context(struct packet_reader *c, u8 header)
{
	switch (header) {
	case HEADER_CONTEXT_SAME:
		return true;
	case HEADER_CONTEXT:
		break;
	case HEADER_ADDRESS_CONTEXT_32 ... HEADER_ADDRESS_CONTEXT_32 + 1:
		take_long_address(c, header - HEADER_ADDRESS_CONTEXT_32, sizeof(u32));
		break;
	case HEADER_ADDRESS_CONTEXT_64 ... HEADER_ADDRESS_CONTEXT_64 + 1:
		take_long_address(c, header - HEADER_ADDRESS_CONTEXT_64, sizeof(u64));
		break;
	default:
		return take_address(c, header - HEADER_ADDRESS);
	}
	take_context(c);
	return true;
}

/* Reads the address that completes an Exception or Q packet. A Context packet may come first. */
static bool take_following_address(struct packet_reader *c)
{
	if (*c->at == HEADER_CONTEXT || *c->at == HEADER_CONTEXT_SAME)
		take_address_or_context(c, *c->at++);
	return take_address_or_context(c, *c->at++) && c->packet->has_address;
}

static enum packet_kind parse_extension(struct packet_reader *c)
{
	switch (*c->at++) {
	case EXTENSION_ASYNC:
		c->at += ASYNC_SIZE - 2;
		return memcmp(c->at - ASYNC_SIZE, ASYNC_BYTES, ASYNC_SIZE) != 0 ? PACKET_INVALID :
										  PACKET_ASYNC;
	case EXTENSION_DISCARD:
		return PACKET_DISCARD;
	case EXTENSION_OVERFLOW:
		return PACKET_OVERFLOW;
	default:
		return PACKET_INVALID;
	}
}

static enum packet_kind parse_trace_info(struct packet_reader *c)
{
	u32 present = take_field(c, FIELD_BYTES_MAX), sections[SECTION_COUNT] = { 0 };

	for (int i = 0; i < SECTION_COUNT; i++)
		if (present & BIT(i))
			sections[i] = take_field(c, FIELD_BYTES_MAX);
	*c->parser = (struct packet_parser){
		.source = c->parser->source,
		.cycle_threshold = sections[CYCT_SECTION],
	};
	c->packet->number = sections[INFO_SECTION];
	c->packet->count = sections[SPEC_SECTION];
	c->packet->value = sections[CYCT_SECTION];
	return PACKET_TRACE_INFO;
}

static enum packet_kind parse_timestamp(struct packet_reader *c, bool has_count)
{
	unsigned int width = 0;
	u64 low = 0;
	u8 byte;

	do {
		byte = *c->at++;
		low |= bits(byte, 6, 0) << width;
		width += 7;
	} while (byte & CONTINUES && width < 7 * TIMESTAMP_GROUPS);
	if (byte & CONTINUES) {
		low |= take(c, 1) << width;
		width += 8;
	}
	c->packet->value = c->parser->timestamp = replace_low(c->parser->timestamp, low, width);
	c->packet->has_count = has_count;
	if (has_count)
		c->packet->count = take_field(c, CYCLE_BYTES_MAX);
	return PACKET_TIMESTAMP;
}

static enum packet_kind parse_exception(struct packet_reader *c)
{
	struct packet *packet = c->packet;
	u8 info = *c->at++;

	packet->number = bits(info, 5, 1);
	packet->at_target = (info & (EXCEPTION_E1 | EXCEPTION_E0)) == EXCEPTION_E1;
	if (info & CONTINUES)
		packet->number |= bits(*c->at++, 4, 0) << 5;

	/* In ETE an Ignore packet here means no address. It still enters the address history. */
	if (is_ete(c) && *c->at == HEADER_IGNORE) {
		c->at++;
		set_address(c, 0);
		packet->has_address = false;
	} else if (!take_following_address(c)) {
		return PACKET_INVALID;
	}
	if (is_ete(c) && packet->number == EXCEPTION_TRANSACTION_FAILURE)
		return PACKET_TRANSACTION_FAILURE;
	return PACKET_EXCEPTION;
}

static enum packet_kind parse_cycle_count(struct packet_reader *c, u8 header)
{
	bool commits = !(reg(c, TRCIDR0) & TRCIDR0_COMMOPT), flag = header & 1;
	struct packet *packet = c->packet;
	s64 commit = 0;

	packet->has_count = true;
	if (header >= HEADER_CYCLE_COUNT_F3) {
		commit = bits(header, 3, 2) + 1;
		packet->count = bits(header, 1, 0);
	} else if (header >= HEADER_CYCLE_COUNT_F1) {
		if (commits)
			commit = take_field(c, FIELD_BYTES_MAX);
		packet->has_count = !flag;
		if (packet->has_count)
			packet->count = take_field(c, CYCLE_BYTES_MAX);
	} else {
		commit = (s64)bits(*c->at, 7, 4) + (flag ? (s64)reg(c, TRCIDR8) - 15 : 1);
		packet->count = bits(*c->at++, 3, 0);
	}
	if (packet->has_count)
		packet->count += c->parser->cycle_threshold;
	if (commits)
		packet->commit = max(commit, 0);
	return PACKET_CYCLE_COUNT;
}

static enum packet_kind parse_cancel(struct packet_reader *c, u8 header)
{
	static const struct atoms leading[] = { { 0, 0 }, { 1, 1 }, { 3, 2 }, { 0, 1 } };
	struct packet *packet = c->packet;

	packet->mispredict = header != HEADER_CANCEL_F1;
	if (header >= HEADER_CANCEL_F3) {
		packet->atoms = leading[header & 1];
		packet->cancel = bits(header, 2, 1) + 2;
	} else if (header >= HEADER_MISPREDICT) {
		packet->atoms = leading[bits(header, 1, 0)];
		packet->cancel = header >= HEADER_CANCEL_F2;
	} else {
		packet->cancel = take_field(c, FIELD_BYTES_MAX);
	}
	return PACKET_CANCEL;
}

/* Conditional instruction packets do not affect the path, so only their length matters. */
static enum packet_kind parse_conditional(struct packet_reader *c, u8 header)
{
	if (!(reg(c, TRCCONFIGR) & TRCCONFIGR_COND))
		return PACKET_INVALID;
	switch (header) {
	case HEADER_CONDITIONAL ... HEADER_CONDITIONAL_RESULT_F3 - 1:
		break;
	case HEADER_CONDITIONAL_RESULT_F3 ... HEADER_CONDITIONAL_RESULT_F3 + 15:
	case HEADER_CONDITIONAL_F3:
		c->at++;
		break;
	case HEADER_CONDITIONAL_RESULT_F1_PAIR ... HEADER_CONDITIONAL_F1 - 1:
		take_field(c, FIELD_BYTES_MAX + 1);
		/* fallthrough */
	case HEADER_CONDITIONAL_F1:
	case HEADER_CONDITIONAL_RESULT_F1 ... HEADER_CONDITIONAL_RESULT_F1 + 1:
		take_field(c, FIELD_BYTES_MAX + 1);
		break;
	default:
		return PACKET_INVALID;
	}
	return PACKET_CONDITIONAL;
}

static enum packet_kind parse_q(struct packet_reader *c, unsigned int form)
{
	bool has_address = form < Q_COUNT_ONLY;

	if (has_address ? !take_address(c, form) : form != Q_COUNT_ONLY && form != Q_EMPTY)
		return PACKET_INVALID;
	c->packet->has_count = form != Q_EMPTY;
	if (c->packet->has_count)
		c->packet->count = take_field(c, FIELD_BYTES_MAX);
	return has_address || take_following_address(c) ? PACKET_Q : PACKET_INVALID;
}

static enum packet_kind parse_ete(struct packet_reader *c, u8 header)
{
	switch (header) {
	case HEADER_INSTRUMENTATION:
		c->packet->number = bits(*c->at++, 1, 0);
		c->packet->value = take(c, sizeof(u64));
		return PACKET_INSTRUMENTATION;
	case HEADER_TRANSACTION_START:
		return PACKET_TRANSACTION_START;
	case HEADER_TRANSACTION_COMMIT:
		return PACKET_TRANSACTION_COMMIT;
	case HEADER_SOURCE_MATCH ... HEADER_SOURCE_MATCH + ADDRESS_HISTORY - 1:
		take_address(c, header - HEADER_SOURCE_MATCH + ADDRESS_MATCH);
		return PACKET_SOURCE_ADDRESS;
	case HEADER_SOURCE_SHORT ... HEADER_SOURCE_SHORT + 1:
		take_short_address(c, header & 1);
		return PACKET_SOURCE_ADDRESS;
	case HEADER_SOURCE_32 ... HEADER_SOURCE_64 + 1:
		take_long_address(c, header & 1,
				  header < HEADER_SOURCE_64 ? sizeof(u32) : sizeof(u64));
		return PACKET_SOURCE_ADDRESS;
	default:
		return PACKET_INVALID;
	}
}

static enum packet_kind parse(struct packet_reader *c, u8 header)
{
	switch (header) {
	case HEADER_ATOMS ... UINT8_MAX:
		c->packet->atoms = atom_packets[header - HEADER_ATOMS];
		return PACKET_ATOMS;
	case HEADER_CONTEXT_SAME ... HEADER_TIMESTAMP_MARKER - 1:
	case HEADER_ADDRESS ... HEADER_Q - 1:
		return take_address_or_context(c, header) ? PACKET_ADDRESS : PACKET_INVALID;
	case HEADER_EXTENSION:
		return parse_extension(c);
	case HEADER_TRACE_INFO:
		return parse_trace_info(c);
	case HEADER_TIMESTAMP ... HEADER_TIMESTAMP + 1:
		return parse_timestamp(c, header & 1);
	case HEADER_TRACE_ON:
		return PACKET_TRACE_ON;
	case HEADER_FUNCTION_RETURN:
		return c->parser->source->profile == PROFILE_M ? PACKET_FUNCTION_RETURN :
								 PACKET_INVALID;
	case HEADER_EXCEPTION:
		return parse_exception(c);
	case HEADER_EXCEPTION_RETURN:
		return PACKET_EXCEPTION_RETURN;
	case HEADER_CYCLE_COUNT_F2 ... HEADER_DATA_SYNC - 1:
		return parse_cycle_count(c, header);
	case HEADER_DATA_SYNC ... HEADER_COMMIT - 1:
		return !is_ete(c) && reg(c, TRCCONFIGR) & TRCCONFIGR_DATA ? PACKET_DATA_SYNC :
									    PACKET_INVALID;
	case HEADER_COMMIT:
		c->packet->commit = take_field(c, FIELD_BYTES_MAX);
		return PACKET_COMMIT;
	case HEADER_CANCEL_F1 ... HEADER_CONDITIONAL - 1:
		return parse_cancel(c, header);
	case HEADER_CONDITIONAL ... HEADER_IGNORE - 1:
		return parse_conditional(c, header);
	case HEADER_IGNORE:
		return PACKET_IGNORE;
	case HEADER_EVENT ... HEADER_CONTEXT_SAME - 1:
		c->packet->number = bits(header, 3, 0);
		return PACKET_EVENT;
	case HEADER_TIMESTAMP_MARKER:
		return PACKET_TIMESTAMP_MARKER;
	case HEADER_Q ... HEADER_SOURCE_MATCH - 1:
		return parse_q(c, header - HEADER_Q);
	default:
		return is_ete(c) ? parse_ete(c, header) : PACKET_INVALID;
	}
}

void packet_parse(struct packet_parser *parser, const u8 *bytes, struct packet *packet)
{
	struct packet_reader cursor = { parser, packet, bytes + 1 };

	*packet = (struct packet){ 0 };
	packet->kind = parse(&cursor, bytes[0]);
	packet->size = cursor.at - bytes;
}
