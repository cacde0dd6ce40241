// SPDX-License-Identifier: MIT
#include "protocol/etm4/walk.h"

void packet_walk_start(struct packet_walk *walk, enum framing framing)
{
	deformatter_init(&walk->deformatter, framing);
	walk->scanners.count = 0;
}

void packet_walk_add(struct packet_walk *walk, const struct source *source)
{
	if (!source_protocol(source)->etm4_packets)
		return;
	scanner_init(vec_reserve(&walk->scanners, 1), source);
	walk->scanners.count++;
}

static void scan(struct packet_walk *walk, struct scanner *scanner, const u8 *data, size_t size)
{
	u8 *piece = piece_copy(data, size);
	struct packet packet;

	scanner_feed(scanner, piece, size);
	while (scanner_next(scanner, &packet))
		walk->visit(walk, &scanner->parser, &packet,
			    max(scanner->at - packet.size - piece, 0));
	piece_free(piece);
}

void packet_walk_feed(struct packet_walk *walk, const u8 *data, size_t size)
{
	if (walk->deformatter.framing == FRAMING_NONE) {
		if (walk->scanners.count)
			scan(walk, walk->scanners.at, data, size);
		return;
	}
	for (size_t at = 0; at < size; walk->deformatter.barrier = false)
		at += deformat(&walk->deformatter, data + at, size - at, walk->lanes);
	vec_for_each(scanner, &walk->scanners) {
		struct lane *lane = &walk->lanes[scanner->parser.source->trace_id];

		if (lane->bytes.count)
			scan(walk, scanner, lane->bytes.at, lane->bytes.count);
		lane->bytes.count = 0;
	}
	for (int id = 0; id < LANE_COUNT; id++)
		walk->lanes[id].bytes.count = walk->lanes[id].marks.count = 0;
}

void packet_walk_free(struct packet_walk *walk)
{
	lanes_free(walk->lanes);
	vec_free(&walk->scanners);
}
