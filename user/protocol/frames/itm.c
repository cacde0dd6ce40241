// SPDX-License-Identifier: MIT
/* A stream may start inside a packet, so this tracks every state that the parser could be in. */
#include "protocol/frames/itm.h"

#include "protocol/etm4/encoding.h"
#include "protocol/protocol.h"

/* The states. Bit N, from 1 to 4, means that N bytes of payload remain. */
enum {
	AT_HEADER = BIT(0),
	IN_PAYLOAD = BIT(1) | BIT(2) | BIT(3) | BIT(4),
	IN_CONTINUATION = BIT(5),
	IN_SYNC = BIT(6),
	ANYWHERE = BIT(7) - 1,
};

#define SYNC_ZEROS 5
#define GLOBAL_TIMESTAMP_1 0x94
#define GLOBAL_TIMESTAMP_2 0xb4
#define ETMV3_I_SYNC 0x08

/* The valid DWT packets: event counters, exception trace, PC samples and data trace. */
static bool is_hardware_source(unsigned int number, unsigned int size)
{
	return (number == 0 && size == 1) || (number == 1 && size == 2) ||
	       (number == 2 && size != 2) || (number >= 8 && number <= 23);
}

static u32 after_header(u8 header)
{
	unsigned int size = BIT(bits(header, 1, 0)) / 2;

	if (size)
		return !(header & BIT(2)) || is_hardware_source(header >> 3, size) ? BIT(size) : 0;
	if (!header)
		return IN_SYNC;
	/* This matches an extension, a local timestamp or an overflow packet. */
	if (header & BIT(3) || (!(header & BIT(2)) && bits(header, 7, 6) != 2))
		return header & CONTINUES ? IN_CONTINUATION : AT_HEADER;
	return header == GLOBAL_TIMESTAMP_1 || header == GLOBAL_TIMESTAMP_2 ? IN_CONTINUATION : 0;
}

static u32 step(u32 states, u8 byte)
{
	u32 next = (states & IN_PAYLOAD) >> 1;

	if (states & AT_HEADER)
		next |= after_header(byte);
	if (states & IN_CONTINUATION)
		next |= byte & CONTINUES ? IN_CONTINUATION : AT_HEADER;
	if (states & IN_SYNC)
		next |= !byte ? IN_SYNC : byte == ASYNC_END ? AT_HEADER : 0;
	return next;
}

/* An ETM's A-sync is also a valid ITM sync, so check the byte that follows it. */
static bool begins_instruction_trace(const struct itm_check *check, u8 byte)
{
	return check->last == ASYNC_END &&
	       ((check->zeros >= SYNC_ZEROS && byte == ETMV3_I_SYNC) ||
		(check->zeros >= ASYNC_SIZE - 1 && byte == HEADER_TRACE_INFO));
}

bool itm_check_feed(struct itm_check *check, const u8 *data, size_t size)
{
	u32 states = ANYWHERE & ~check->excluded;

	for (size_t i = 0; i < size && states; i++) {
		states = begins_instruction_trace(check, data[i]) ? 0 : step(states, data[i]);
		check->zeros = (check->last ? 0 : check->zeros) + !data[i];
		check->last = data[i];
	}
	check->excluded = ANYWHERE & ~states;
	if (states)
		check->size += size;
	return states;
}
