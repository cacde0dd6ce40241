// SPDX-License-Identifier: MIT
#include "protocol/etm4/scanner.h"

#include "base/memory.h"

u8 *piece_copy(const u8 *data, size_t size)
{
	u8 *copy = (u8 *)xrealloc(NULL, size + 2 * PIECE_MARGIN, 1) + PIECE_MARGIN;

	memset(mempcpy(copy, data, size), 0, PIECE_MARGIN);
	return copy;
}

void piece_free(u8 *copy)
{
	if (copy)
		free(copy - PIECE_MARGIN);
}

void scanner_init(struct scanner *scanner, const struct source *source)
{
	*scanner = (struct scanner){ .parser.source = source };
	memset(scanner->carry, UINT8_MAX, SCANNER_HISTORY);
}

void scanner_feed(struct scanner *scanner, u8 *piece, size_t size)
{
	size_t size_before = SCANNER_HISTORY + scanner->carried;

	memcpy(piece - size_before, scanner->carry, size_before);
	scanner->at = piece - scanner->carried;
	scanner->end = piece + size;
	scanner->carried = 0;
}

static bool carry_rest(struct scanner *scanner)
{
	scanner->carried = scanner->end - scanner->at;
	memcpy(scanner->carry, scanner->at - SCANNER_HISTORY, SCANNER_HISTORY + scanner->carried);
	return false;
}

static bool skip(struct scanner *scanner, struct packet *packet, size_t size, enum packet_kind kind)
{
	bool zeros = !*scanner->at && !memcmp(scanner->at, scanner->at + 1, size - 1);

	*packet = (struct packet){ .kind = zeros ? PACKET_PADDING : kind, .size = size };
	scanner->at += size;
	return true;
}

/* Returns how many bytes to skip. The last few are kept, since they may start an A-sync. */
static size_t seek_async(struct scanner *scanner)
{
	size_t left = scanner->end - scanner->at;
	const u8 *async = memmem(scanner->at, left, ASYNC_BYTES, ASYNC_SIZE);

	scanner->synced = async;
	return async ? (size_t)(async - scanner->at) : left - min(left, ASYNC_SIZE - 1);
}

/* Near the end of a piece the packet may be incomplete. The parser must then stay unchanged. */
static bool parse_if_whole(struct scanner *scanner, struct packet *packet)
{
	struct packet_parser parser = scanner->parser;

	packet_parse(&parser, scanner->at, packet);
	if (packet->size > scanner->end - scanner->at)
		return false;
	scanner->parser = parser;
	return true;
}

/*
 * Skips an invalid packet. No other trace looks like an A-sync, so one is accepted even if the
 * previous packet has consumed its first bytes.
 */
static bool skip_invalid(struct scanner *scanner, struct packet *packet)
{
	const u8 *at = scanner->at;
	size_t ahead = min((size_t)(scanner->end - at), ASYNC_SIZE - 1);
	const u8 *async =
		memmem(at - SCANNER_HISTORY, SCANNER_HISTORY + ahead, ASYNC_BYTES, ASYNC_SIZE);

	scanner->synced = async;
	if (async)
		return skip(scanner, packet, async + ASYNC_SIZE - at, PACKET_INVALID);
	return skip(scanner, packet, at[0] ? 1 : 1 + !!at[1], PACKET_INVALID);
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

	if (unlikely(packet->kind == PACKET_INVALID))
		return skip_invalid(scanner, packet);
	scanner->at += packet->size;
	return true;
}

bool scanner_finish(struct scanner *scanner, struct packet *packet)
{
	size_t size = scanner->carried;

	scanner->at = scanner->carry + SCANNER_HISTORY;
	scanner->carried = 0;
	return size &&
	       skip(scanner, packet, size, scanner->synced ? PACKET_INVALID : PACKET_UNSYNCED);
}
