// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <string.h>
#include <sys/wait.h>

#include "stream.h"

#define FRAME_SIZE 16
#define CHILD_POLL_MS 10

static void stream_begin_segment(struct stream *stream, const struct tracetool_trace *piece)
{
	struct segment *segment = calloc(1, sizeof(*segment));

	NEED(segment && stream->source_count && stream->first_clock.time);
	NEED(piece->time_start < piece->time_end);
	NEED(!stream->last || stream->last->time_end <= piece->time_end);
	NEED(piece->sink < STREAM_CPUS_MAX && stream->sink_times[piece->sink] <= piece->time_start);
	stream->sink_times[piece->sink] = piece->time_end;
	segment->sink = piece->sink;
	segment->time_end = piece->time_end;
	segment->ordered = piece->header.flags & TRACETOOL_PIECE_ORDERED;
	*(stream->last ? &stream->last->next : &stream->first) = segment;
	stream->last = segment;
}

static void stream_add_piece(struct stream *stream, const struct tracetool_trace *piece)
{
	bool first = piece->header.flags & TRACETOOL_PIECE_FIRST;
	struct segment *segment;

	NEED(first != stream->in_segment);
	NEED(piece->size && piece->size % FRAME_SIZE == 0);
	NEED(piece->header.size == sizeof(*piece) + piece->size);
	if (first)
		stream_begin_segment(stream, piece);
	segment = stream->last;
	NEED(segment->time_end == piece->time_end);
	segment->data = realloc(segment->data, segment->size + piece->size);
	NEED(segment->data);
	memcpy(segment->data + segment->size, piece + 1, piece->size);
	segment->size += piece->size;
	stream->trace_bytes += piece->size;
	stream->in_segment = !(piece->header.flags & TRACETOOL_PIECE_LAST);
}

static void stream_add_gap(struct stream *stream, const struct tracetool_gap *gap)
{
	uint64_t bytes;

	NEED(gap->reason && gap->reason < STREAM_REASONS && !stream->in_segment);
	NEED(gap->time_start && gap->time_start <= gap->time_end);
	bytes = stream->gaps[gap->reason].bytes;
	stream->gaps[gap->reason] = *gap;
	stream->gaps[gap->reason].bytes += bytes;
	stream->gap_count++;
}

static void stream_add_switch(struct stream *stream, const struct tracetool_switch *record)
{
	stream->switches =
		reallocarray(stream->switches, stream->switch_count + 1, sizeof(*record));
	NEED(stream->switches);
	stream->switches[stream->switch_count++] = *record;
}

static void stream_add_hold(struct stream *stream, const struct tracetool_hold *hold)
{
	NEED(hold->time_start >= stream->last_hold.time_end);
	NEED(hold->time_end >= hold->time_start);
	stream->last_hold = *hold;
	stream->held += hold->time_end - hold->time_start;
}

static void stream_add_code(struct stream *stream, const struct tracetool_code *code)
{
	bool has_bytes = code->kind == TRACETOOL_CODE_BYTES;

	NEED(code->header.size == sizeof(*code) + (has_bytes ? code->size : 0));
	NEED(!stream->in_segment);
	if (code->start != stream->code_address)
		return;
	stream->code_is_unknown |= code->kind == TRACETOOL_CODE_UNKNOWN;
	stream->code_count += has_bytes;
	if (has_bytes)
		memcpy(&stream->code_word, code + 1, sizeof(stream->code_word));
}

static void stream_add_end(struct stream *stream, const struct tracetool_end *end)
{
	uint64_t bytes = stream->trace_bytes;

	for (int reason = 0; reason < STREAM_REASONS; reason++)
		bytes += stream->gaps[reason].bytes;
	NEED(end->bytes_captured == bytes && !stream->in_segment);
	stream->end = *end;
}

static void stream_add(struct stream *stream, const void *record)
{
	const struct tracetool_record *header = record;

	NEED(!stream->end.time);
	switch (header->type) {
	case TRACETOOL_RECORD_SOURCE:
		NEED(stream->source_count < STREAM_CPUS_MAX);
		stream->sources[stream->source_count++] = *(const struct tracetool_source *)record;
		break;
	case TRACETOOL_RECORD_TRACE:
		stream_add_piece(stream, record);
		break;
	case TRACETOOL_RECORD_GAP:
		stream_add_gap(stream, record);
		break;
	case TRACETOOL_RECORD_SWITCH:
		stream_add_switch(stream, record);
		break;
	case TRACETOOL_RECORD_CLOCK:
		stream->last_clock = *(const struct tracetool_clock *)record;
		if (!stream->first_clock.time)
			stream->first_clock = stream->last_clock;
		break;
	case TRACETOOL_RECORD_HOLD:
		stream_add_hold(stream, record);
		break;
	case TRACETOOL_RECORD_CODE:
		stream_add_code(stream, record);
		break;
	case TRACETOOL_RECORD_END:
		stream_add_end(stream, record);
		break;
	default:
		NEED(header->type == TRACETOOL_RECORD_PAD);
	}
}

void stream_read(struct stream *stream, struct client *client)
{
	struct tracetool_ring_control *control = client->control;
	uint64_t head = __atomic_load_n(&control->head, __ATOMIC_ACQUIRE);
	const char *data = (const char *)control + control->data_offset;

	NEED(head - control->tail <= control->data_size);
	while (control->tail != head) {
		size_t offset = control->tail & (control->data_size - 1);
		const struct tracetool_record *header = (const void *)(data + offset);

		NEED(header->size && header->size % TRACETOOL_RECORD_ALIGN == 0);
		NEED(offset + header->size <= control->data_size);
		stream_add(stream, header);
		__atomic_store_n(&control->tail, control->tail + header->size, __ATOMIC_RELEASE);
	}
}

void stream_follow(struct stream *stream, struct client *client, pid_t pid)
{
	int status = -1;

	while (!waitpid(pid, &status, WNOHANG)) {
		client_poll(client, CHILD_POLL_MS);
		stream_read(stream, client);
	}
	NEED(status == 0);
}

void stream_finish(struct stream *stream, struct client *client)
{
	NEED(!client_stop(client));
	while (!(client_poll(client, -1) & POLLHUP))
		stream_read(stream, client);
	stream_read(stream, client);
	NEED(stream->end.time);
}
