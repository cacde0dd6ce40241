// SPDX-License-Identifier: MIT
#include "decode/scanner.h"

void scanner_init(struct scanner *scanner, const struct source *source)
{
	*scanner = (struct scanner){ .parser.source = source };
}

void scanner_feed(struct scanner *scanner, u8 *piece, size_t size)
{
	scanner->at = memcpy(piece - scanner->carried, scanner->carry, scanner->carried);
	scanner->end = piece + size;
	scanner->carried = 0;
}

static bool carry_rest(struct scanner *scanner)
{
	scanner->carried = scanner->end - scanner->at;
	memcpy(scanner->carry, scanner->at, scanner->carried);
	return false;
}

static bool skip(struct scanner *scanner, struct packet *packet, size_t size, enum packet_kind kind)
{
	bool zeros = !*scanner->at && !memcmp(scanner->at, scanner->at + 1, size - 1);

	*packet = (struct packet){ .kind = zeros ? PACKET_PADDING : kind, .size = size };
	scanner->at += size;
	return true;
}

/* How many bytes can be skipped now: the last few may be the start of an A-sync. */
static size_t seek_async(struct scanner *scanner)
{
	size_t left = scanner->end - scanner->at;
	const u8 *async = memmem(scanner->at, left, ASYNC_BYTES, ASYNC_SIZE);

	scanner->synced = async;
	return async ? (size_t)(async - scanner->at) : left - min(left, ASYNC_SIZE - 1);
}

/* Near the end the packet may be incomplete, and must then leave the parser as it was. */
static bool parse_if_whole(struct scanner *scanner, struct packet *packet)
{
	struct packet_parser parser = scanner->parser;

	packet_parse(&parser, scanner->at, packet);
	if (packet->size > scanner->end - scanner->at)
		return false;
	scanner->parser = parser;
	return true;
}

bool scanner_next(struct scanner *scanner, struct packet *packet)
{
	if (unlikely(!scanner->synced)) {
		size_t size = seek_async(scanner);

		if (size)
			return skip(scanner, packet, size, PACKET_UNSYNCED);
		if (!scanner->synced)
			return carry_rest(scanner);
	}
	if (likely(scanner->end - scanner->at >= PACKET_SIZE_MAX))
		packet_parse(&scanner->parser, scanner->at, packet);
	else if (!parse_if_whole(scanner, packet))
		return carry_rest(scanner);

	if (unlikely(packet->kind == PACKET_INVALID)) {
		scanner->synced = false;
		return skip(scanner, packet, scanner->at[0] ? 1 : 1 + !!scanner->at[1],
			    PACKET_INVALID);
	}
	scanner->at += packet->size;
	return true;
}

bool scanner_finish(struct scanner *scanner, struct packet *packet)
{
	size_t size = scanner->carried;

	scanner->at = scanner->carry;
	scanner->carried = 0;
	return size &&
	       skip(scanner, packet, size, scanner->synced ? PACKET_INVALID : PACKET_UNSYNCED);
}
