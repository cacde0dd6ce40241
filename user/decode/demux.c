// SPDX-License-Identifier: MIT
#include "decode/demux.h"

#include <stdio.h>

#include "base/table.h"
#include "protocol/frames/itm.h"

#define STREAMS_MAX 65536

struct demux_buffer {
	u32 id;
	bool open;
	struct deformatter deformatter;
	/* Indexed by trace ID. The null ID's stream is the template for IDs that have no source. */
	struct stream *streams[TRACE_ID_UNKNOWN];
	struct stream *newest;
	u64 unsynced, unknown; /* bytes before the first trace ID, and with no usable source */
};

struct demux {
	struct input *input;
	size_t round_bytes;
	struct table buffers;
	VEC(struct stream *) streams;
	struct lane lanes[LANE_COUNT];
	struct itm_check itm[TRACE_ID_RESERVED]; /* indexed by trace ID; only for a raw dump */
	struct chunk chunk;			 /* the unread part of the current chunk */
	struct input_item item;			 /* the last one read */
	u64 position;
	VEC(struct piece) ready;
	size_t returned;
	bool ended;
};

struct demux *demux_new(struct input *input, size_t round_bytes)
{
	struct demux *demux = xnew(struct demux);

	demux->input = input;
	demux->round_bytes = round_bytes;
	demux->buffers = TABLE(struct demux_buffer, id);
	return demux;
}

void demux_free(struct demux *demux)
{
	lanes_free(demux->lanes);
	vec_for_each(stream, &demux->streams)
		free(*stream);
	vec_free(&demux->streams);
	vec_free(&demux->ready);
	table_clear(&demux->buffers);
	free(demux);
}

static struct piece *add_piece(struct demux *demux, int kind, const struct stream *stream)
{
	vec_push(&demux->ready,
		 (struct piece){
			 .kind = kind,
			 .stream = stream,
			 .position = demux->position,
			 .from = { machine_epoch(demux->input->machine), demux->chunk.tid,
				   stream ? stream->span : (struct time_span){ 0 } },
		 });
	return vec_last(&demux->ready);
}

static void add_gap(struct demux *demux, enum gap_reason reason, u64 bytes)
{
	add_piece(demux, PIECE_GAP, NULL)->gap =
		(struct gap){ .reason = reason, .cpu = NO_CPU, .bytes = bytes };
}

static void end_stream(struct demux *demux, struct stream *stream)
{
	if (!stream || !stream->open)
		return;
	stream->open = false;
	add_piece(demux, PIECE_END, stream);
}

static void end_streams(struct demux *demux, struct demux_buffer *buffer)
{
	for (int id = 0; id < TRACE_ID_UNKNOWN; id++)
		end_stream(demux, buffer->streams[id]);
}

static void end_buffer(struct demux *demux, struct demux_buffer *buffer)
{
	const struct deformatter *deformatter = &buffer->deformatter;

	if (!buffer->open)
		return;
	end_streams(demux, buffer);
	if (buffer->unsynced + deformatter->unframed)
		add_gap(demux, GAP_UNSYNCED, buffer->unsynced + deformatter->unframed);
	if (buffer->unknown)
		add_gap(demux, GAP_UNKNOWN_SOURCE, buffer->unknown);
	/* A trace port can stop in the middle of a frame, but a sink writes whole frames. */
	if (deformatter->filled && !deformatter->port)
		add_gap(demux, GAP_TRUNCATED, deformatter->filled);
	buffer->unsynced = buffer->unknown = 0;
	buffer->open = false;
}

/* Returns NULL, and tells the user, if the source cannot be decoded. */
static const struct engine *choose_engine(struct demux *demux, const struct source *source)
{
	const struct engine *engine = source_protocol(source)->engine;
	struct error why;

	if (!engine)
		error_format(&why, "%s is software trace, which holds no instructions",
			     source_protocol(source)->device_type);
	else if (!engine->accept(source, &why))
		return engine;
	notify(demux->input->options->notice, "skipping %s: %s", source->name, why.text);
	return NULL;
}

static struct stream *add_stream(struct demux *demux, struct demux_buffer *buffer,
				 const struct source *source)
{
	struct stream **place = &buffer->streams[source->trace_id % TRACE_ID_UNKNOWN];

	end_stream(demux, *place);
	*place = xnew(struct stream);
	**place = (struct stream){ .source = *source,
				   .engine = choose_engine(demux, source),
				   .index = demux->streams.count };
	vec_push(&demux->streams, *place);
	return *place;
}

static int add_source(struct demux *demux, const struct source *source, struct error *err)
{
	struct demux_buffer *buffer = table_get(&demux->buffers, &source->buffer);

	if (demux->streams.count >= STREAMS_MAX)
		return fail(err, "%s exceeds the limit of %d trace sources", demux->input->path,
			    STREAMS_MAX);
	buffer->newest = add_stream(demux, buffer, source);
	return 0;
}

static struct stream *stream_of(struct demux *demux, struct demux_buffer *buffer, u8 id)
{
	struct source source;

	if (buffer->streams[id] || !buffer->streams[TRACE_ID_NULL])
		return buffer->streams[id];
	source = buffer->streams[TRACE_ID_NULL]->source;
	source.trace_id = id;
	snprintf(source.name, sizeof(source.name), "ID %#x", id);
	return add_stream(demux, buffer, &source);
}

/*
 * Splits the last piece at an exec. The piece is within one frame, so both parts share its marks.
 */
static void split_lead(struct demux *demux)
{
	const struct chunk_lead *lead = &demux->chunk.lead;
	struct piece *first = vec_last(&demux->ready), rest = *first;

	first->size = min(first->size, lead->size);
	first->from.epoch = lead->epoch;
	rest.data += first->size;
	rest.size -= first->size;
	if (rest.size)
		vec_push(&demux->ready, rest);
}

static void deliver(struct demux *demux, struct demux_buffer *buffer, struct stream *stream,
		    const struct lane *lane)
{
	struct piece *piece;

	if (!stream || !stream->engine) {
		if (!stream || source_protocol(&stream->source)->engine)
			buffer->unknown += lane->bytes.count;
		return;
	}
	stream->open = true;
	stream->span = demux->chunk.span;
	piece = add_piece(demux, PIECE_BYTES, stream);
	if (demux->chunk.tids)
		piece->from.tid = demux->chunk.tids[stream->source.trace_id % TRACE_ID_UNKNOWN];
	piece->data = lane->bytes.at;
	piece->size = lane->bytes.count;
	piece->marks = lane->marks.at;
	piece->mark_count = lane->marks.count;
	if (demux->chunk.lead.size && demux->chunk.lead.trace_id == stream->source.trace_id)
		split_lead(demux);
}

static size_t split_unformatted(struct demux *demux, struct demux_buffer *buffer, size_t size)
{
	static struct lane_mark start;
	struct lane whole = { .bytes = { (u8 *)demux->chunk.data, size, 0 },
			      .marks = { &start, 1, 0 } };

	deliver(demux, buffer, buffer->newest, &whole);
	return size;
}

/* A Cortex-M's ITM shares the trace port, and the options for a raw dump do not give its ID. */
static bool may_be_itm(struct demux *demux, struct demux_buffer *buffer, u8 id)
{
	const struct source *source = buffer->newest ? &buffer->newest->source : NULL;
	const struct lane *lane = &demux->lanes[id];
	struct itm_check *check = &demux->itm[id];

	if (!demux->chunk.raw_dump || buffer->streams[id] || !source ||
	    (source->profile != PROFILE_M && !source_protocol(source)->may_be_cortex_m))
		return false;
	if (itm_check_feed(check, lane->bytes.at, lane->bytes.count))
		return true;
	buffer->unknown += check->size;
	check->size = 0;
	return false;
}

static void report_itm(const struct demux *demux)
{
	for (int id = 0; id < TRACE_ID_RESERVED; id++)
		if (demux->itm[id].size)
			notify(demux->input->options->notice,
			       "skipping ID %#x: ITM is software trace, which holds no instructions",
			       id);
}

static size_t split_frames(struct demux *demux, struct demux_buffer *buffer, size_t size)
{
	struct deformatter *deformatter = &buffer->deformatter;

	size = deformat(deformatter, demux->chunk.data, size, demux->lanes);
	for (int id = 0; id < LANE_COUNT; id++) {
		struct lane *lane = &demux->lanes[id];

		if (id == TRACE_ID_UNKNOWN)
			buffer->unsynced += lane->bytes.count;
		else if (lane->bytes.count && id != TRACE_ID_NULL && id < TRACE_ID_RESERVED &&
			 !may_be_itm(demux, buffer, id))
			deliver(demux, buffer, stream_of(demux, buffer, id), lane);
		lane->bytes.count = lane->marks.count = 0;
	}
	return size;
}

static void pass_barrier(struct demux *demux, struct demux_buffer *buffer)
{
	end_streams(demux, buffer);
	add_gap(demux, buffer->deformatter.port ? GAP_CORRUPT_PACKET : GAP_WRAP, 0);
	buffer->deformatter.barrier = false;
	buffer->deformatter.id = TRACE_ID_UNKNOWN;
}

static void advance(struct demux *demux, size_t size)
{
	demux->chunk.data += size;
	demux->chunk.size -= size;
	demux->position += size;
}

static void open_buffer(struct demux *demux, struct demux_buffer *buffer)
{
	const struct chunk *chunk = &demux->chunk;

	deformatter_init(&buffer->deformatter, chunk->framing);
	if (chunk->raw_dump && buffer->newest)
		advance(demux, deformatter_align(&buffer->deformatter, chunk->data, chunk->size,
						 source_protocol(&buffer->newest->source)));
	buffer->open = true;
}

static void split_round(struct demux *demux)
{
	const struct chunk *chunk = &demux->chunk;
	struct demux_buffer *buffer = table_get(&demux->buffers, &chunk->buffer);
	size_t size;

	if (!buffer->open)
		open_buffer(demux, buffer);
	size = min(chunk->size, demux->round_bytes);
	if (chunk->framing == FRAMING_NONE)
		size = split_unformatted(demux, buffer, size);
	else
		size = split_frames(demux, buffer, size);
	advance(demux, size);
	if (buffer->deformatter.barrier)
		pass_barrier(demux, buffer);
}

static int read_item(struct demux *demux, struct error *err)
{
	struct input_item *item = &demux->item;
	struct demux_buffer *buffer;
	int ret = input_next(demux->input, item, err);

	if (ret < 0)
		return ret;
	if (!ret) {
		table_for_each(buffer, &demux->buffers)
			end_buffer(demux, buffer);
		report_itm(demux);
		demux->ended = true;
	} else if (item->kind == ITEM_SOURCE) {
		return add_source(demux, &item->source, err);
	} else if (item->kind == ITEM_GAP) {
		add_piece(demux, PIECE_GAP, NULL)->gap = item->gap;
	} else if (item->kind != ITEM_CHUNK) {
		add_piece(demux, PIECE_SIDEBAND, NULL)->item = item;
	} else {
		buffer = table_get(&demux->buffers, &item->chunk.buffer);
		if (item->chunk.restart || item->chunk.framing != buffer->deformatter.framing)
			end_buffer(demux, buffer);
		demux->chunk = item->chunk;
	}
	return 0;
}

int demux_next(struct demux *demux, struct piece *piece, struct error *err)
{
	while (demux->returned == demux->ready.count) {
		demux->returned = demux->ready.count = 0;
		if (demux->ended)
			return 0;
		if (demux->chunk.size)
			split_round(demux);
		else if (read_item(demux, err))
			return -1;
	}
	*piece = demux->ready.at[demux->returned++];
	return 1;
}
