// SPDX-License-Identifier: MIT
/* A stream may begin inside a packet, so every place that the next byte may be at is followed. */
#include "decode/frames/itm.h"

#include "decode/etm4/encoding.h"

/* Bit N, from 1 to 4, stands for N bytes of payload to come. */
enum {
	AT_HEADER = BIT(0),
	IN_PAYLOAD = BIT(1) | BIT(2) | BIT(3) | BIT(4),
	IN_CONTINUATION = BIT(5),
	IN_SYNC = BIT(6),
	ANYWHERE = BIT(7) - 1,
};

#define SYNC_END 0x80
#define SYNC_ZEROS 5
#define GLOBAL_TIMESTAMP_1 0x94
#define GLOBAL_TIMESTAMP_2 0xb4
#define ETMV3_I_SYNC 0x08

/* The DWT's counters, exceptions and PC samples, and then its data trace. */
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
	/* An extension; a local timestamp or an overflow. */
	if (header & BIT(3) || (!(header & BIT(2)) && bits(header, 7, 6) != 2))
		return header & CONTINUES ? IN_CONTINUATION : AT_HEADER;
	return header == GLOBAL_TIMESTAMP_1 || header == GLOBAL_TIMESTAMP_2 ? IN_CONTINUATION : 0;
}

static u32 step(u32 places, u8 byte)
{
	u32 next = (places & IN_PAYLOAD) >> 1;

	if (places & AT_HEADER)
		next |= after_header(byte);
	if (places & IN_CONTINUATION)
		next |= byte & CONTINUES ? IN_CONTINUATION : AT_HEADER;
	if (places & IN_SYNC)
		next |= !byte ? IN_SYNC : byte == SYNC_END ? AT_HEADER : 0;
	return next;
}

/* An ETM's sync is also an ITM's, but an ITM does not go on in these ways. */
static bool begins_instruction_trace(const struct itm_check *check, u8 byte)
{
	return check->last == SYNC_END &&
	       ((check->zeros >= SYNC_ZEROS && byte == ETMV3_I_SYNC) ||
		(check->zeros >= ASYNC_SIZE - 1 && byte == HEADER_TRACE_INFO));
}

bool itm_check_feed(struct itm_check *check, const u8 *data, size_t size)
{
	u32 places = ANYWHERE & ~check->excluded;

	for (size_t i = 0; i < size && places; i++) {
		places = begins_instruction_trace(check, data[i]) ? 0 : step(places, data[i]);
		check->zeros = (check->last ? 0 : check->zeros) + !data[i];
		check->last = data[i];
	}
	check->excluded = ANYWHERE & ~places;
	if (places)
		check->size += size;
	return places;
}
