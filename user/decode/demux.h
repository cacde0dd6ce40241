/* SPDX-License-Identifier: MIT */
/* Reads an input, and splits its trace into one stream for each source. */
#ifndef DECODE_DEMUX_H
#define DECODE_DEMUX_H

#include "decode/engine.h"
#include "protocol/frames/deformat.h"

/* The trace of one source. It stays valid until the demux is freed. */
struct stream {
	struct source source;
	const struct engine *engine;
	u32 index;	       /* from 0, in order of appearance */
	bool open;	       /* it has received bytes since its last PIECE_END */
	struct time_span span; /* the time span of its latest bytes */
};

struct piece {
	enum {
		PIECE_BYTES,
		PIECE_END,
		PIECE_GAP,
		PIECE_SIDEBAND,
	} kind;
	/* Bytes that follow a PIECE_END do not continue the stream's earlier bytes. */
	const struct stream *stream;

	/* Valid until the next call of demux_next(). */
	const u8 *data;
	size_t size;
	const struct lane_mark *marks; /* at least one, and the first at offset 0 */
	size_t mark_count;
	const struct input_item *item; /* of a PIECE_SIDEBAND: a sample or a switch */

	u64 position; /* offset in the input's whole trace; the marks are relative to it */
	struct provenance from;
	struct gap gap;
};

/* The demux splits at most @round_bytes of trace at a time. */
struct demux *demux_new(struct input *input, size_t round_bytes);
/* Returns 1 with a piece, 0 when every stream has ended, or -1. */
int demux_next(struct demux *demux, struct piece *piece, struct error *err);
void demux_free(struct demux *demux);

#endif
