/* SPDX-License-Identifier: MIT */
/* Finds the packets in a stream that comes in pieces, and that may begin or break anywhere. */
#ifndef DECODE_ETM4_SCANNER_H
#define DECODE_ETM4_SCANNER_H

#include "decode/etm4/packet.h"

/* A piece has this much room before it, and as much after it that may be read. */
#define PIECE_MARGIN 64
/* How much of an A-sync a damaged packet can take for its own, and leave a sign of it. */
#define SCANNER_HISTORY 10

struct scanner {
	struct packet_parser parser;
	const u8 *at, *end;
	bool synced;
	u8 carried; /* the start of a packet that the last piece cut short */
	u8 carry[SCANNER_HISTORY + PACKET_SIZE_MAX]; /* after the bytes that came before it */
};

void scanner_init(struct scanner *scanner, const struct source *source);
void scanner_feed(struct scanner *scanner, u8 *piece, size_t size);
/* False when the piece is used up. Otherwise the packet's bytes end at scanner->at. */
bool scanner_next(struct scanner *scanner, struct packet *packet);
/* At the end of the stream: true if there are bytes left over, which @packet then describes. */
bool scanner_finish(struct scanner *scanner, struct packet *packet);

#endif
