// SPDX-License-Identifier: MIT
/* Lists an input's packets without following the code. */
#include "decode/demux.h"
#include "input/format.h"
#include "output/listing/listing.h"
#include "protocol/etm4/scanner.h"

struct stream_lister {
	const struct stream *stream;
	struct trace_output *out; /* NULL once the listing has ended */
	void *state;
};

static void write_packet(void *context, u64 offset, const char *text)
{
	const struct stream_lister *lister = context;
	struct trace_output *out = lister->out;
	char *at;

	if (!out)
		return;
	at = put_hex(printer_room(&out->printer), lister->stream->source.trace_id);
	*at++ = ' ';
	at = put_decimal(at, offset);
	*at++ = ' ';
	printer_end_line(&out->printer, put_text(&out->printer, at, text, strlen(text)));
	out->decoded = out->passed = true;
}

static void list_piece(struct trace_output *out, struct stream_lister *lister,
		       const struct piece *piece)
{
	const struct engine *engine = lister->stream->engine;
	u8 *copy = piece->kind == PIECE_BYTES ? piece_copy(piece->data, piece->size) : NULL;

	lister->out = out;
	lister->state =
		lister->state ?:
				engine->create_lister(&lister->stream->source, write_packet, lister);
	engine->list(lister->state, copy, piece->size);
	if (!copy)
		lister->state = NULL;
	piece_free(copy);
}

int packets_write(struct trace_output *out, struct error *err)
{
	struct demux *demux = demux_new(out->pass->input, INPUT_CHUNK_SIZE);
	struct table listers = TABLE(struct stream_lister, stream);
	struct stream_lister *lister;
	struct piece piece;
	int ret = 0;

	while (!out->printer.failed && (ret = demux_next(demux, &piece, err)) > 0) {
		if (piece.kind == PIECE_GAP)
			losses_add(out->pass->losses, &piece.gap);
		else if (piece.stream &&
			 span_list_has(&out->pass->selection.cpus, piece.stream->source.cpu))
			list_piece(out, table_get(&listers, &piece.stream), &piece);
		else if (piece.kind == PIECE_SIDEBAND && piece.item->kind == ITEM_SAMPLE &&
			 piece.item->sample.operation &&
			 span_list_has(&out->pass->selection.cpus, piece.item->sample.cpu))
			operation_write(out, &piece.item->sample);
	}
	table_for_each(lister, &listers)
		if (lister->state)
			list_piece(NULL, lister, &(struct piece){ .kind = PIECE_END });
	table_clear(&listers);
	demux_free(demux);
	if (!ret && !out->decoded && out->pass->selection.cpus.count)
		return fail(
			err,
			"--cpu matches no packets: `tracetool report --by cpu` lists the CPUs that ran");
	return min(ret, 0);
}
