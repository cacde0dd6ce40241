// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/bitops.h"

#include "packet.h"

enum header {
	HEADER_EXTENSION = 0x00,
	HEADER_TRACE_INFO = 0x01,
	HEADER_TIMESTAMP = 0x02,
	HEADER_TIMESTAMP_WITH_CYCLES = 0x03,
	HEADER_TRACE_ON = 0x04,
	HEADER_EXCEPTION = 0x06,
	HEADER_EXCEPTION_RETURN = 0x07,
	HEADER_CYCLE_COUNT_F2 = 0x0d,
	HEADER_CYCLE_COUNT_F1 = 0x0e,
	HEADER_CYCLE_COUNT_F1_UNKNOWN = 0x0f,
	HEADER_CYCLE_COUNT_F3 = 0x10,
	HEADER_CONTEXT = 0x81,
	HEADER_ADDRESS_CONTEXT_32 = 0x82,
	HEADER_ADDRESS_CONTEXT_64 = 0x85,
	HEADER_ADDRESS_MATCH = 0x90,
	HEADER_ADDRESS_SHORT = 0x95,
	HEADER_ADDRESS_32 = 0x9a,
	HEADER_ADDRESS_64 = 0x9d,
	HEADER_ATOM_F6 = 0xc0,
	HEADER_ATOM_F2 = 0xd8,
	HEADER_ATOM_F1 = 0xf6,
	HEADER_ATOM_F3 = 0xf8,
};

#define CONTINUATION BIT(7)
#define ASYNC_ZEROS 10
#define ASYNC_END 0x80
#define EXTENSION_OVERFLOW 0x05
#define PLCTL_INFO BIT(0)
#define PLCTL_CYCT BIT(3)
#define INFO_CYCLE_COUNTING BIT(0)
#define CONTEXT_SF BIT(4)
#define CONTEXT_NS BIT(5)
#define CONTEXT_V BIT(6)
#define CONTEXT_C BIT(7)
#define EXCEPTION_E0 BIT(0)
#define EXCEPTION_E1 BIT(6)
#define ATOM_F6_ENDS_WITH_N BIT(5)
#define ATOM_F6_MIN_RUN 3
#define ATOM_F6_MAX_RUN 23
#define CYCLE_COUNT_F3_LIMIT 4
#define CYCLE_COUNT_F2_LIMIT 16
#define CYCLE_COUNT_F2_NO_COMMIT 0xf0
#define TIMESTAMP_GROUPS 8

/* Formats 5 and 4, longest first. */
static const struct atom_pattern {
	uint8_t header, count, atoms;
} atom_patterns[] = {
	{ 0xf5, 5, 0x1e }, /* NEEEE */
	{ 0xd5, 5, 0x00 }, /* NNNNN */
	{ 0xd6, 5, 0x0a }, /* NENEN */
	{ 0xd7, 5, 0x15 }, /* ENENE */
	{ 0xdc, 4, 0x0e }, /* NEEE */
	{ 0xdd, 4, 0x00 }, /* NNNN */
	{ 0xde, 4, 0x0a }, /* NENE */
	{ 0xdf, 4, 0x05 }, /* ENEN */
};

static void put_byte(struct packet_stream *stream, uint8_t byte)
{
	assert(stream->size < PACKET_FIFO_SIZE);
	stream->fifo[stream->size++] = byte;
}

static void put_bytes(struct packet_stream *stream, uint64_t value, unsigned int size)
{
	for (; size; size--, value >>= 8)
		put_byte(stream, value);
}

static void put_varint(struct packet_stream *stream, uint32_t value)
{
	for (; value >= CONTINUATION; value >>= 7)
		put_byte(stream, value | CONTINUATION);
	put_byte(stream, value);
}

/* The packet that holds the most of the oldest atoms. */
static struct atom_pattern atoms_choose(uint32_t atoms, unsigned int count)
{
	static const uint8_t plain[] = { HEADER_ATOM_F1, HEADER_ATOM_F2, HEADER_ATOM_F3 };
	unsigned int run = MIN(MIN(cto32(atoms), ATOM_F6_MAX_RUN), (int)count - 1);

	if (run >= ATOM_F6_MIN_RUN) {
		uint8_t last = atoms & BIT(run) ? 0 : ATOM_F6_ENDS_WITH_N;

		return (struct atom_pattern){
			.header = HEADER_ATOM_F6 | last | (run - ATOM_F6_MIN_RUN), .count = run + 1
		};
	}
	for (size_t i = 0; i < ARRAY_SIZE(atom_patterns); i++)
		if (atom_patterns[i].count <= count &&
		    atom_patterns[i].atoms == extract32(atoms, 0, atom_patterns[i].count))
			return atom_patterns[i];
	count = MIN(count, ARRAY_SIZE(plain));
	return (struct atom_pattern){ .header = plain[count - 1] | extract32(atoms, 0, count),
				      .count = count };
}

static void put_atoms(struct packet_stream *stream)
{
	struct atom_pattern packet = atoms_choose(stream->atoms, stream->nr_atoms);

	put_byte(stream, packet.header);
	stream->atoms >>= packet.count;
	stream->nr_atoms -= packet.count;
}

void packet_atom(struct packet_stream *stream, bool executed)
{
	stream->atoms |= (uint32_t)executed << stream->nr_atoms;
	if (++stream->nr_atoms > ATOM_F6_MAX_RUN)
		put_atoms(stream);
}

void packet_flush_atoms(struct packet_stream *stream)
{
	while (stream->nr_atoms)
		put_atoms(stream);
}

static void put_header(struct packet_stream *stream, uint8_t header)
{
	packet_flush_atoms(stream);
	put_byte(stream, header);
}

/* A-Sync and Trace Info, which zeroes all that later packets are compressed against. */
void packet_sync(struct packet_stream *stream)
{
	put_header(stream, HEADER_EXTENSION);
	put_bytes(stream, 0, ASYNC_ZEROS);
	put_byte(stream, ASYNC_END);

	put_header(stream, HEADER_TRACE_INFO);
	if (stream->format.cycle_threshold) {
		put_byte(stream, PLCTL_INFO | PLCTL_CYCT);
		put_byte(stream, INFO_CYCLE_COUNTING);
		put_varint(stream, stream->format.cycle_threshold);
	} else {
		put_byte(stream, PLCTL_INFO);
		put_byte(stream, 0);
	}
	memset(stream->addresses, 0, sizeof(stream->addresses));
	stream->timestamp = 0;
}

/* It takes the place of all that has not left the FIFO. */
void packet_overflow(struct packet_stream *stream)
{
	stream->size = 0;
	stream->atoms = 0;
	stream->nr_atoms = 0;
	put_header(stream, HEADER_EXTENSION);
	put_byte(stream, EXTENSION_OVERFLOW);
}

void packet_trace_on(struct packet_stream *stream)
{
	put_header(stream, HEADER_TRACE_ON);
}

static void address_remember(struct packet_stream *stream, uint64_t address)
{
	for (int i = PACKET_ADDRESSES - 1; i > 0; i--)
		stream->addresses[i] = stream->addresses[i - 1];
	stream->addresses[0] = address;
}

/* Whether the address differs from the last one in its low bits alone. */
static bool address_fits(const struct packet_stream *stream, uint64_t address, unsigned int bits)
{
	return !((address ^ stream->addresses[0]) >> bits);
}

static void put_long_address(struct packet_stream *stream, uint64_t address, uint8_t header_32,
			     uint8_t header_64)
{
	bool narrow = address_fits(stream, address, 32);

	put_header(stream, narrow ? header_32 : header_64);
	put_byte(stream, extract64(address, 2, 7));
	put_byte(stream, extract64(address, 9, 7));
	put_bytes(stream, address >> 16, narrow ? 2 : 6);
}

static void put_address(struct packet_stream *stream, uint64_t address)
{
	for (unsigned int i = 0; i < PACKET_ADDRESSES; i++) {
		if (stream->addresses[i] == address) {
			put_header(stream, HEADER_ADDRESS_MATCH | i);
			return;
		}
	}
	if (address_fits(stream, address, 9)) {
		put_header(stream, HEADER_ADDRESS_SHORT);
		put_byte(stream, extract64(address, 2, 7));
	} else if (address_fits(stream, address, 17)) {
		put_header(stream, HEADER_ADDRESS_SHORT);
		put_byte(stream, extract64(address, 2, 7) | CONTINUATION);
		put_byte(stream, extract64(address, 9, 8));
	} else {
		put_long_address(stream, address, HEADER_ADDRESS_32, HEADER_ADDRESS_64);
	}
}

void packet_address(struct packet_stream *stream, uint64_t address)
{
	put_address(stream, address);
	address_remember(stream, address);
}

static void put_context(struct packet_stream *stream, const struct context *context)
{
	const struct packet_format *format = &stream->format;

	put_byte(stream, context->el | CONTEXT_SF | CONTEXT_NS |
				 (format->vmid_size ? CONTEXT_V : 0) |
				 (format->context_id_size ? CONTEXT_C : 0));
	put_bytes(stream, context->vmid, format->vmid_size);
	put_bytes(stream, context->context_id, format->context_id_size);
}

void packet_context(struct packet_stream *stream, const struct context *context)
{
	put_header(stream, HEADER_CONTEXT);
	put_context(stream, context);
}

void packet_address_with_context(struct packet_stream *stream, uint64_t address,
				 const struct context *context)
{
	put_long_address(stream, address, HEADER_ADDRESS_CONTEXT_32, HEADER_ADDRESS_CONTEXT_64);
	address_remember(stream, address);
	put_context(stream, context);
}

/* is_target: the preferred return address is also where the last waypoint led. */
void packet_exception(struct packet_stream *stream, enum exception_type type, uint64_t address,
		      bool is_target)
{
	put_header(stream, HEADER_EXCEPTION);
	put_byte(stream, type << 1 | (is_target ? EXCEPTION_E1 : EXCEPTION_E0));
	packet_address(stream, address);
}

void packet_exception_return(struct packet_stream *stream)
{
	put_header(stream, HEADER_EXCEPTION_RETURN);
}

/* Only the groups of seven bits that changed; a ninth byte holds eight. */
static void put_timestamp(struct packet_stream *stream, uint64_t value)
{
	uint64_t changed = value ^ stream->timestamp;

	stream->timestamp = value;
	for (int i = 0; i < TIMESTAMP_GROUPS; i++, value >>= 7) {
		changed >>= 7;
		put_byte(stream, extract64(value, 0, 7) | (changed ? CONTINUATION : 0));
		if (!changed)
			return;
	}
	put_byte(stream, value);
}

void packet_timestamp(struct packet_stream *stream, uint64_t timestamp, uint32_t cycles)
{
	bool with_cycles = stream->format.cycle_threshold && cycles != CYCLES_UNKNOWN;

	put_header(stream, with_cycles ? HEADER_TIMESTAMP_WITH_CYCLES : HEADER_TIMESTAMP);
	put_timestamp(stream, timestamp);
	if (with_cycles)
		put_varint(stream, cycles);
}

/* With TRCIDR0.COMMOPT set, these packets commit nothing. */
void packet_cycle_count(struct packet_stream *stream, uint32_t cycles)
{
	uint32_t excess = cycles - stream->format.cycle_threshold;

	if (cycles == CYCLES_UNKNOWN) {
		put_header(stream, HEADER_CYCLE_COUNT_F1_UNKNOWN);
	} else if (excess < CYCLE_COUNT_F3_LIMIT) {
		put_header(stream, HEADER_CYCLE_COUNT_F3 | excess);
	} else if (excess < CYCLE_COUNT_F2_LIMIT) {
		put_header(stream, HEADER_CYCLE_COUNT_F2);
		put_byte(stream, CYCLE_COUNT_F2_NO_COMMIT | excess);
	} else {
		put_header(stream, HEADER_CYCLE_COUNT_F1);
		put_varint(stream, excess);
	}
}
