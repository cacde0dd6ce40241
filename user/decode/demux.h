/* SPDX-License-Identifier: MIT */
/* Reads an input, and deals its trace out by source. */
#ifndef DECODE_DEMUX_H
#define DECODE_DEMUX_H

#include "decode/engine.h"
#include "decode/frames/deformat.h"

/* The trace of one source. It lasts as long as the demux. */
struct stream {
	struct source source;
	const struct engine *engine;
	u32 index;	       /* from 0, in order of appearance */
	bool open;	       /* it has had bytes since it last ended */
	struct time_span span; /* of its last bytes */
};

struct piece {
	enum {
		PIECE_BYTES,
		PIECE_END,
		PIECE_GAP
	} kind;
	/* After PIECE_END its next bytes, if any, do not continue it. */
	const struct stream *stream;

	/* Valid until the next piece is asked for. */
	const u8 *data;
	size_t size;
	const struct lane_mark *marks; /* at least one, and the first at offset 0 */
	size_t mark_count;

	u64 position; /* in all the input's trace; the marks count from here */
	u64 epoch;    /* the machine's */
	s32 tid;
	struct time_span span;
	struct gap gap;
};

/* It reads @round_bytes at most before it hands them on. */
struct demux *demux_new(struct input *input, size_t round_bytes);
/* Returns 1 with a piece, 0 when every stream has ended, or -1. */
int demux_next(struct demux *demux, struct piece *piece, struct error *err);
void demux_free(struct demux *demux);

#endif
