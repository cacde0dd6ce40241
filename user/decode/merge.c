// SPDX-License-Identifier: MIT
/*
 * Merges the streams' events by time, and then by position in the input. A thread leaves one CPU
 * before it runs on another, so position alone keeps each thread's events in order.
 */
#include "base/heap.h"
#include "decode/cursor.h"
#include "decode/decode.h"
#include "decode/probes.h"
#include "decode/threads/pipeline.h"

/* Events are ordered correctly if they are no more than this many rounds apart in the input. */
#define WINDOW_ROUNDS 96
/* Without timestamps the input's order is the right one, so this only has to keep threads busy. */
#define UNTIMED_WINDOW_ROUNDS 16

struct decoder {
	struct pipeline pipeline;
	struct table cursors;
	struct job *last_assigned; /* the newest job that has been given to a cursor */
	VEC(struct cursor *) heap; /* the cursors that have an event, earliest first */
	struct cursor *current;	   /* the cursor of the latest trace event; not in the heap */
	struct cursor *fast;	   /* @current, unless samples or switches are waiting */
	const struct event
		*loaded;     /* the next trace event, while those that precede it are returned */
	struct job *gap_job; /* the job of the latest trace event, if that is an input gap */
	struct event gap_event;

	/*
	 * If set, it supplies the events and the other fields are unused. The fast path needs no
	 * test.
	 */
	struct probes *probes;
};

struct stream_cursor {
	const struct stream *stream;
	struct cursor cursor;
};

struct decoder *decoder_open(struct input *input, const struct decode_options *options)
{
	struct decoder *merged = xnew(struct decoder), *outer;

	pipeline_open(&merged->pipeline, input, options, true);
	merged->cursors = TABLE(struct stream_cursor, stream);
	if (!input->probed)
		return merged;
	outer = xnew(struct decoder);
	outer->probes = probes_open(merged, &input->probes);
	return outer;
}

void decoder_close(struct decoder *decoder)
{
	struct stream_cursor *entry;

	table_for_each(entry, &decoder->cursors)
		vec_free(&entry->cursor.points);
	if (decoder->probes)
		probes_close(decoder->probes);
	else
		pipeline_close(&decoder->pipeline);
	table_clear(&decoder->cursors);
	vec_free(&decoder->heap);
	free(decoder);
}

static bool is_before(const struct cursor *a, const struct cursor *b)
{
	return a->track.time != b->track.time ? a->track.time < b->track.time :
						a->position < b->position;
}

static void queue(struct decoder *decoder, struct cursor *cursor)
{
	heap_push(&decoder->heap, cursor, is_before);
}

static struct cursor *take_earliest(struct decoder *decoder)
{
	return heap_pop(&decoder->heap, is_before);
}

u64 decoder_waiting_time(const struct decoder *decoder)
{
	u64 time = UINT64_MAX;

	vec_for_each(cursor, &decoder->heap)
		time = min(time, event_start_time(&(*cursor)->event));
	return time;
}

static void retire(struct decoder *decoder, struct job *job)
{
	if (decoder->last_assigned == job)
		decoder->last_assigned = job->older;
	pipeline_retire(&decoder->pipeline, job);
}

/* Loads a cursor's next event and queues it, unless its jobs run out. */
static void requeue(struct decoder *decoder, struct cursor *cursor)
{
	while (cursor->job && !cursor_advance(cursor, decoder->pipeline.pool))
		retire(decoder, cursor_remove_job(cursor));
	if (cursor->job)
		queue(decoder, cursor);
}

static struct cursor *cursor_of(struct decoder *decoder, const struct stream *stream)
{
	struct stream_cursor *entry = table_get(&decoder->cursors, &stream);
	const struct decode_options *options = decoder->pipeline.options;
	bool timed = source_has_timestamps(&stream->source);

	if (!entry->cursor.track.source)
		entry->cursor = (struct cursor){
			.track = { .source = &stream->source,
				   .index = stream->index,
				   .runner.tid = NO_TID },
			.timed = timed,
			/* probes.c needs one event for each range. */
			.runs = options->runs && !(timed && options->runs_untimed_only) &&
				!decoder->pipeline.input->probed,
		};
	entry->cursor.coarse = entry->cursor.runs && !options->runs_untimed_only;
	return &entry->cursor;
}

static void assign_jobs(struct decoder *decoder)
{
	struct pipeline *pipeline = &decoder->pipeline;
	VEC(struct cursor *) woken = { 0 };

	for (struct job *job = decoder->last_assigned ? decoder->last_assigned->newer :
							pipeline->oldest;
	     job; job = job->newer) {
		struct cursor *cursor = job->stream ? cursor_of(decoder, job->stream) : NULL;

		if (cursor && !cursor->job)
			vec_push(&woken, cursor);
		if (cursor)
			cursor_add_job(cursor, job);
	}
	decoder->last_assigned = pipeline->newest;
	vec_for_each(cursor, &woken)
		requeue(decoder, *cursor);
	vec_free(&woken);
}

/*
 * Called when a job ends. Reads more input, and loads the next trace event, which may be an input
 * gap. Loads none at the end, or if samples and switches must be returned before reading can go on.
 */
static int load_after_job(struct decoder *decoder, struct error *err)
{
	struct pipeline *pipeline = &decoder->pipeline;
	bool had_timestamps;

	if (decoder->gap_job)
		retire(decoder, decoder->gap_job);
	if (decoder->current) {
		retire(decoder, cursor_remove_job(decoder->current));
		requeue(decoder, decoder->current);
	}
	decoder->gap_job = NULL;
	decoder->current = NULL;
	do {
		size_t rounds = pipeline->has_timestamps ? WINDOW_ROUNDS : UNTIMED_WINDOW_ROUNDS;

		had_timestamps = pipeline->has_timestamps;
		if (pipeline_fill(pipeline, rounds * pipeline->round_bytes, err))
			return -1;
		if (pipeline_sideband_is_full(pipeline))
			return 0;
	} while ((!pipeline->oldest && !pipeline->ended) ||
		 had_timestamps != pipeline->has_timestamps);
	assign_jobs(decoder);

	if (pipeline->oldest && pipeline->oldest->stream) {
		decoder->current = take_earliest(decoder);
		decoder->loaded = &decoder->current->event;
	} else if (pipeline->oldest) {
		decoder->gap_job = pipeline->oldest;
		decoder->gap_event =
			(struct event){ EVENT_GAP, .gap = decoder->gap_job->log.gaps.at };
		decoder->loaded = &decoder->gap_event;
	}
	return 0;
}

/* Returns the earliest cursor, after the current one has advanced. */
static inline struct cursor *choose_cursor(struct decoder *decoder, struct cursor *cursor)
{
	if (!decoder->heap.count || cursor->keeps_turn ||
	    likely(!is_before(decoder->heap.at[0], cursor)))
		return cursor;
	queue(decoder, cursor);
	return decoder->current = take_earliest(decoder);
}

static bool precedes_loaded(const struct decoder *decoder, const struct sideband_event *waiting)
{
	const struct trace_clock *clock = &decoder->pipeline.input->clock;
	const struct track *track = decoder->loaded->track;

	if (track && track->time_quality != TIME_UNKNOWN && clock->known && !clock->adrift &&
	    waiting->time)
		return waiting->time < trace_time(clock, track->time);
	return waiting->position <= (decoder->gap_job ?: decoder->current->job)->position;
}

static __attribute__((noinline)) int next_slow_path(struct decoder *decoder,
						    const struct event **event, struct error *err)
{
	struct sideband_queue *sideband = &decoder->pipeline.sideband;
	struct cursor *cursor = decoder->current;

	if (decoder->probes)
		return probes_next(decoder->probes, event, err);
	decoder->fast = NULL;
	if (!decoder->loaded && cursor && cursor_advance(cursor, decoder->pipeline.pool))
		decoder->loaded = &choose_cursor(decoder, cursor)->event;
	if (!decoder->loaded && load_after_job(decoder, err))
		return -1;
	if (!decoder->loaded || (sideband->oldest && precedes_loaded(decoder, sideband->oldest))) {
		*event = sideband_take(sideband);
		return *event != NULL;
	}
	*event = decoder->loaded;
	decoder->loaded = NULL;
	decoder->fast = sideband->oldest ? NULL : decoder->current;
	return 1;
}

int decoder_next(struct decoder *decoder, const struct event **event, struct error *err)
{
	struct cursor *cursor = decoder->fast;

	if (unlikely(!cursor || !cursor_advance(cursor, decoder->pipeline.pool)))
		return next_slow_path(decoder, event, err);
	decoder->fast = choose_cursor(decoder, cursor);
	*event = &decoder->fast->event;
	return 1;
}
