// SPDX-License-Identifier: MIT
/* Finds the first and the last timestamps of a capture's segments. */
#include "input/capture/calibration.h"

#include "format/ttr.h"

/* Every sync has a timestamp, and the recorders ask each source for a sync every 4 KiB or less. */
#define HEAD_SIZE (2 * KIB)
#define TAIL_SIZE (16 * KIB)
/* Parsing is slow, so beyond its start only this share of a trace is looked at. */
#define SCANNED_FREELY (4 * MIB)
#define SCANNED_SHARE 64
#define SOURCES_MAX 4096
#define BOUNDS_MAX 65536

void calibration_add_source(struct calibration *calibration, const struct source *source)
{
	vec_for_each(known, &calibration->sources) {
		if (known->buffer == source->buffer && known->trace_id == source->trace_id) {
			*known = *source;
			return;
		}
	}
	if (calibration->sources.count < SOURCES_MAX)
		vec_push(&calibration->sources, *source);
}

/* A unit gives zero until its counter has started. */
static void visit(struct packet_walk *walk, const struct packet_parser *parser __maybe_unused,
		  const struct packet *packet, size_t before __maybe_unused)
{
	struct time_bound *bound = vec_last(&container_of(walk, struct calibration, walk)->bounds);

	if (packet->kind != PACKET_TIMESTAMP || !packet->value)
		return;
	bound->first = min(bound->first, packet->value);
	bound->last = max(bound->last, packet->value);
}

static void scan(struct calibration *calibration, const struct record *trace, size_t size)
{
	struct ttr_trace fixed = record_fixed(trace, struct ttr_trace);
	time_bounds *bounds = &calibration->bounds;

	/* Half of them say nearly as much. */
	if (bounds->count == BOUNDS_MAX) {
		bounds->count /= 2;
		for (size_t i = 0; i < bounds->count; i++)
			bounds->at[i] = bounds->at[2 * i];
	}
	vec_push(bounds, (struct time_bound){ UINT64_MAX, 0, fixed.time_start, trace->time });
	calibration->walk.visit = visit;
	packet_walk_start(&calibration->walk,
			  fixed.framing == TTR_FRAMING_NONE ? FRAMING_NONE : FRAMING_MEMORY);
	vec_for_each(source, &calibration->sources)
		if (source->buffer == fixed.buffer)
			packet_walk_add(&calibration->walk, source);
	packet_walk_feed(&calibration->walk, trace->tail, size);
	bounds->count -= !vec_last(bounds)->last;
	calibration->scanned += size;
}

void calibration_add_trace(struct calibration *calibration, const struct record *trace)
{
	struct ttr_trace fixed = record_fixed(trace, struct ttr_trace);
	size_t cut = (trace->tail_size - min(trace->tail_size, TAIL_SIZE)) & -FRAME_SIZE;
	struct record end = *trace;

	if (!trace->tail_size || !fixed.time_start || trace->time < fixed.time_start)
		return;
	end.tail = (const u8 *)end.tail + cut;
	end.tail_size -= cut;
	calibration->passed += trace->tail_size;
	free(calibration->unscanned);
	calibration->unscanned = NULL;
	if (calibration->scanned > SCANNED_FREELY + calibration->passed / SCANNED_SHARE) {
		calibration->unscanned = record_copy(&end);
		return;
	}
	if (cut && fixed.flags & TTR_TRACE_RESTART)
		scan(calibration, trace, HEAD_SIZE);
	scan(calibration, &end, end.tail_size);
}

time_bounds calibration_finish(struct calibration *calibration)
{
	if (calibration->unscanned)
		scan(calibration, calibration->unscanned, calibration->unscanned->tail_size);
	free(calibration->unscanned);
	vec_free(&calibration->sources);
	packet_walk_free(&calibration->walk);
	return calibration->bounds;
}
