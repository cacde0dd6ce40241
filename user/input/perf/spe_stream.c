// SPDX-License-Identifier: MIT
#include "input/perf/spe_stream.h"

#define BUFFER_SIZE (32 * KIB)
/* perf pads each extent to a multiple of this. */
#define EXTENT_ALIGNMENT 8

static const struct perf_extent *next_extent(const struct spe_stream *stream)
{
	return stream->extents_begun < stream->ring->extents.count ?
		       &stream->ring->extents.at[stream->extents_begun] :
		       NULL;
}

/* A snapshot that does not continue the one before may begin anywhere in a record. */
static void restart_at(struct spe_stream *stream, u64 position)
{
	struct spe_parser *parser = &stream->parser;

	spe_drop_rest(parser);
	stream->missing += position - min(position, parser->end_offset);
	stream->repeats = position < parser->end_offset;
	parser->searching = position;
	parser->end_offset = position;
}

static bool begin_extent(struct spe_stream *stream)
{
	const struct perf_extent *next = next_extent(stream);
	struct perf_extent *rest = &stream->rest;

	if (!next)
		return false;
	*rest = *next;
	stream->extents_begun++;
	next = next_extent(stream);
	if (next && next->position > rest->position &&
	    rest->position + rest->size - next->position < EXTENT_ALIGNMENT)
		rest->size = next->position - rest->position;
	if (rest->position != stream->parser.end_offset)
		restart_at(stream, rest->position);
	return true;
}

/* Returns how many bytes come before the next cut, after dropping a record that ends at one. */
static u64 pass_cuts(struct spe_stream *stream)
{
	const u64 position = stream->rest.position;

	for (; stream->cuts_passed < stream->cuts.count; stream->cuts_passed++) {
		u64 cut = stream->cuts.at[stream->cuts_passed];

		if (cut > position)
			return cut - position;
		if (cut == position)
			spe_drop_rest(&stream->parser);
	}
	return UINT64_MAX;
}

/* Returns 1 with more bytes after those that the parser has left, 0 at the end, or -1. */
static int refill(struct spe_stream *stream, struct error *err)
{
	struct spe_parser *parser = &stream->parser;
	size_t kept, size;

	while (!stream->rest.size)
		if (!begin_extent(stream))
			return 0;
	size = min(stream->rest.size, pass_cuts(stream));
	kept = parser->end - parser->at;
	size = min(size, BUFFER_SIZE - kept);
	stream->buffer = stream->buffer ?: xrealloc(NULL, BUFFER_SIZE, 1);
	if (kept)
		memmove(stream->buffer, parser->at, kept);
	if (perf_store_read(stream->store, &stream->rest, stream->buffer + kept, size, err))
		return -1;
	perf_extent_skip(&stream->rest, size);
	parser->at = stream->buffer;
	parser->end = stream->buffer + kept + size;
	parser->end_offset = stream->rest.position;
	return 1;
}

static bool is_repeat(struct spe_stream *stream, const struct operation *operation)
{
	u64 timestamp = operation->fields[FIELD_TIMESTAMP];

	stream->repeats &= timestamp && timestamp <= stream->newest;
	if (!stream->repeats)
		stream->newest = timestamp;
	return stream->repeats;
}

int spe_stream_next(struct spe_stream *stream, struct operation *operation, struct error *err)
{
	int ret;

	do {
		while (spe_next(&stream->parser, operation))
			if (!is_repeat(stream, operation))
				return 1;
		ret = refill(stream, err);
	} while (ret > 0);
	spe_drop_rest(&stream->parser);
	return ret;
}

void spe_stream_free(struct spe_stream *stream)
{
	vec_free(&stream->cuts);
	free(stream->buffer);
}
