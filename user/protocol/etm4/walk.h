/* SPDX-License-Identifier: MIT */
/* Visits the ETMv4 and ETE packets in a sink's bytes, for searches that do not need the code. */
#ifndef PROTOCOL_ETM4_WALK_H
#define PROTOCOL_ETM4_WALK_H

#include "protocol/etm4/scanner.h"
#include "protocol/frames/deformat.h"

struct packet_walk {
	/* @before is how many of the source's bytes in this call came before @packet. */
	void (*visit)(struct packet_walk *walk, const struct packet_parser *parser,
		      const struct packet *packet, size_t before);
	struct deformatter deformatter;
	struct lane lanes[LANE_COUNT];
	VEC(struct scanner) scanners;
};

/* Starts at the beginning of a frame, with no sources. @walk is zeroed or has been used before. */
void packet_walk_start(struct packet_walk *walk, enum framing framing);
/* Ignores a source of another protocol. Without frames, there must be only one source. */
void packet_walk_add(struct packet_walk *walk, const struct source *source);
void packet_walk_feed(struct packet_walk *walk, const u8 *data, size_t size);
void packet_walk_free(struct packet_walk *walk);

#endif
