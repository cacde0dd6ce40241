// SPDX-License-Identifier: MIT
/* Lists an input's packets without following the code. */
#include "decode/decode.h"
#include "decode/demux.h"
#include "input/format.h"
#include "protocol/etm4/scanner.h"

struct listing {
	const struct packet_sink *sink;
	struct table listers;
	const struct stream *current;
	bool stopped;
};

struct lister {
	const struct stream *stream;
	void *state;
};

static void emit(void *context, u64 offset, const char *text)
{
	struct listing *listing = context;
	const struct packet_sink *sink = listing->sink;

	if (!listing->stopped)
		listing->stopped =
			!sink->packet(sink->context, &listing->current->source, offset, text);
}

static void end_lister(struct lister *lister)
{
	if (lister->state)
		lister->stream->engine->list(lister->state, NULL, 0);
	lister->state = NULL;
}

static void list_piece(struct listing *listing, const struct piece *piece)
{
	const struct stream *stream = listing->current = piece->stream;
	struct lister *lister = table_get(&listing->listers, &stream);
	u8 *copy;

	if (piece->kind == PIECE_END) {
		end_lister(lister);
		return;
	}
	if (!lister->state)
		lister->state = stream->engine->create_lister(&stream->source, emit, listing);
	copy = piece_copy(piece->data, piece->size);
	stream->engine->list(lister->state, copy, piece->size);
	piece_free(copy);
}

int decode_packets(struct input *input, const struct packet_sink *sink, struct error *err)
{
	struct listing listing = { .sink = sink, .listers = TABLE(struct lister, stream) };
	struct demux *demux = demux_new(input, INPUT_CHUNK_SIZE);
	struct lister *lister;
	struct piece piece;
	int ret = 0;

	while (!listing.stopped && (ret = demux_next(demux, &piece, err)) > 0) {
		if (piece.kind == PIECE_GAP)
			sink->gap(sink->context, &piece.gap);
		else if (piece.stream)
			list_piece(&listing, &piece);
	}
	listing.stopped = true;
	table_for_each(lister, &listing.listers)
		end_lister(lister);
	table_clear(&listing.listers);
	demux_free(demux);
	return min(ret, 0);
}
