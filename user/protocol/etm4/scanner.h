/* SPDX-License-Identifier: MIT */
/* Finds the packets in a stream that arrives in pieces, and may start or be corrupt anywhere. */
#ifndef PROTOCOL_ETM4_SCANNER_H
#define PROTOCOL_ETM4_SCANNER_H

#include "protocol/etm4/packet.h"

/* This many bytes before a piece are writable, and this many after it are readable. */
#define PIECE_MARGIN 64
/* How many bytes to look back for the start of an A-sync that a corrupt packet has consumed. */
#define SCANNER_HISTORY 10

struct scanner {
	struct packet_parser parser;
	const u8 *at, *end;
	bool synced;
	u8 carried; /* the bytes of an incomplete packet at the end of the last piece */
	/* SCANNER_HISTORY earlier bytes, and then the carried ones. */
	u8 carry[SCANNER_HISTORY + PACKET_SIZE_MAX];
};

/* Copies @data, adding the margins. */
u8 *piece_copy(const u8 *data, size_t size);
void piece_free(u8 *copy);

void scanner_init(struct scanner *scanner, const struct source *source);
void scanner_feed(struct scanner *scanner, u8 *piece, size_t size);
/* Returns false at the end of the piece. Otherwise the packet's bytes end at scanner->at. */
bool scanner_next(struct scanner *scanner, struct packet *packet);
/* Ends the stream. Returns true if bytes are left over, and describes them in @packet. */
bool scanner_finish(struct scanner *scanner, struct packet *packet);

#endif
