// SPDX-License-Identifier: MIT
#include "input/perf/fragments.h"

/* When some trace started, and which threads ran in it. */
struct perf_span {
	u64 since;
	enum {
		RAN_NOBODY,
		RAN_ONE_THREAD,
		RAN_ONE_PROCESS,
		RAN_SEVERAL
	} ran;
	s32 pid, tid;
};

struct aux_ring {
	s32 id;
	u64 position; /* up to which it has been queued */
	struct perf_span span;
	bool overwrites; /* snapshot mode */
};

struct stored_trace {
	struct sink_trace trace;
	const struct perf_store *store;
	s32 ring;
	u64 start;
};

void perf_fragments_init(struct perf_fragments *fragments, const struct perf_survey *survey)
{
	*fragments = (struct perf_fragments){ .survey = survey,
					      .rings = TABLE(struct aux_ring, id),
					      .undrained = xnew(struct perf_span) };
	fragments->undrained->since = UINT64_MAX;
	shared_sinks_init(&fragments->sinks);
}

void perf_fragments_free(struct perf_fragments *fragments)
{
	table_clear(&fragments->rings);
	free(fragments->undrained);
	shared_sinks_free(&fragments->sinks);
	vec_free(&fragments->queue);
}

static void span_merge(struct perf_span *span, struct perf_span other)
{
	other.since = min(span->since, other.since);
	if (!span->ran)
		*span = other;
	span->since = other.since;
	if (!other.ran)
		return;
	span->ran = max(span->ran, other.ran);
	if (span->pid != other.pid)
		span->ran = RAN_SEVERAL;
	else if (span->tid != other.tid)
		span->ran = max(span->ran, RAN_ONE_PROCESS);
}

/* Thread 0 is the idle one, which has no user code. */
static void span_note(struct perf_span *span, s32 pid, s32 tid)
{
	if (tid > 0)
		span_merge(span, (struct perf_span){ UINT64_MAX, RAN_ONE_THREAD, pid, tid });
}

static struct aux_ring *ring_of(struct perf_fragments *fragments, const struct perf_record *record)
{
	s32 id = perf_store_ring_of(&fragments->survey->store, record);

	return table_get(&fragments->rings, &id);
}

/* Infers the thread of trace without thread IDs, which Linux omits in a PID namespace. */
static s32 span_thread(const struct perf_survey *survey, const struct perf_span *span, s32 ring)
{
	bool complete = !survey->store.whole_cpus || survey->has_switch_records;

	if (survey->store.per_thread && span->ran <= RAN_ONE_THREAD)
		return ring;
	if (complete && span->ran <= RAN_ONE_THREAD)
		return span->ran ? span->tid : NO_TID;
	return tid_of_several(complete && span->ran == RAN_ONE_PROCESS ? span->pid : NO_TID);
}

static void queue_gap(struct perf_fragments *fragments, const struct perf_piece *about,
		      enum gap_reason reason, u64 bytes)
{
	vec_push(&fragments->queue, (struct perf_piece){ .cpu = about->cpu,
							 .since = UINT64_MAX,
							 .reason = reason,
							 .lost = bytes,
							 .time = about->time });
}

/* Queues a gap for trace that the file lacks. A snapshot's older trace was overwritten. */
static void queue_missing(struct perf_fragments *fragments, const struct aux_ring *ring,
			  const struct perf_piece *about, u64 start, u64 end)
{
	bool overwritten =
		ring->overwrites &&
		perf_store_find(&fragments->survey->store, ring->id, start, UINT64_MAX).size;

	if (start < end && !about->unannounced)
		queue_gap(fragments, about, overwritten ? GAP_WRAP : GAP_NO_DATA, end - start);
}

/* After a hole, frames go on at a multiple of their size from the fragment's @start. */
static void extent_align(struct perf_extent *extent, u64 start)
{
	perf_extent_skip(extent, min((start - extent->position) % FRAME_SIZE, extent->size));
}

static void queue_trace(struct perf_fragments *fragments, struct aux_ring *ring,
			struct perf_piece piece, u64 start, u64 end)
{
	u64 at = max(start, ring->position);

	piece.restart = true;
	while (at < end) {
		piece.extent = perf_store_find(&fragments->survey->store, ring->id, at, end);
		piece.restart |= piece.extent.position != at;
		piece.lost_start =
			piece.restart && (piece.wrapped || piece.extent.position > start);
		if (piece.restart && piece.formatted)
			extent_align(&piece.extent, start);
		queue_missing(fragments, ring, &piece, at, piece.extent.position);
		at = piece.extent.position + piece.extent.size;
		if (!piece.extent.size)
			continue;
		vec_push(&fragments->queue, piece);
		piece.restart = false;
	}
	ring->position = max(ring->position, end);
}

/* Queues the trace up to @end that no AUX record covers. */
static void queue_unannounced(struct perf_fragments *fragments, struct aux_ring *ring, u64 end)
{
	const struct perf_survey *survey = fragments->survey;
	struct perf_piece piece = { .formatted = !survey->is_raw,
				    .unannounced = true,
				    .cpu = survey->store.per_thread ? NO_CPU : ring->id,
				    .tid = survey->store.per_thread ? ring->id : NO_TID,
				    .since = ring->span.since };
	u64 start = perf_store_find(&survey->store, ring->id, ring->position, end).position;

	queue_trace(fragments, ring, piece, start, end);
}

/*
 * A shared ETR or ETF is emptied by the last CPU to stop, into that CPU's ring. The others
 * report no bytes, and their trace is in that later fragment.
 */
static struct perf_span span_close(struct perf_fragments *fragments, struct aux_ring *ring,
				   const struct aux_fragment *aux, u64 now)
{
	struct perf_span span = ring->span;

	ring->span = (struct perf_span){ .since = now };
	if (!aux->formatted || fragments->survey->is_raw)
		return span;
	span_merge(fragments->undrained, span);
	span = *fragments->undrained;
	if (aux->size)
		*fragments->undrained = (struct perf_span){ .since = UINT64_MAX };
	return span;
}

/*
 * Returns true if races on a shared sink can be detected. Per-CPU events start and stop one at a
 * time, so they do not race, and snapshot mode has too few AUX records.
 */
static bool shares_by_turns(const struct perf_fragments *fragments)
{
	const struct perf_survey *survey = fragments->survey;

	return !survey->is_raw && !survey->store.whole_cpus && !fragments->has_snapshots;
}

/* Returns NULL if shared sinks are not being checked, or the record's CPU is not known. */
static struct sink_user *user_of(struct perf_fragments *fragments, const struct perf_record *record)
{
	const struct perf_unit *unit = perf_units_of_cpu(&fragments->survey->units, record->cpu);
	struct sink_user *user;

	if (!shares_by_turns(fragments) || !unit)
		return NULL;
	user = shared_sinks_user(&fragments->sinks, record->cpu);
	user->trace_id = unit->source.trace_id;
	user->sink = unit->sink;
	return user;
}

/* A read error is reported later, when the same bytes are decoded. */
static bool read_stored(const struct sink_trace *trace, u64 offset, u8 *to, size_t size)
{
	const struct stored_trace *stored = container_of(trace, struct stored_trace, trace);
	struct error ignored;

	for (u64 at = stored->start + offset, end = at + size; at < end;) {
		struct perf_extent extent = perf_store_find(stored->store, stored->ring, at, end);

		if (!extent.size || extent.position != at ||
		    perf_store_read(stored->store, &extent, to, extent.size, &ignored))
			return false;
		at += extent.size;
		to += extent.size;
	}
	return true;
}

static enum sink_verdict check_shared_sink(struct perf_fragments *fragments,
					   const struct perf_record *record,
					   const struct aux_ring *ring, u64 start, u64 end)
{
	struct stored_trace stored = {
		{ end - start, read_stored }, &fragments->survey->store, ring->id, start
	};
	struct sink_user *user = user_of(fragments, record);

	/* Trace that overlaps is damage, and is not read again. */
	if (!user || start == end || start < ring->position)
		return SINK_WHOLE;
	return shared_sinks_collect(&fragments->sinks, user, record->tid, &stored.trace);
}

static void aux_apply(struct perf_fragments *fragments, const struct perf_record *record, u64 now)
{
	struct perf_aux body = perf_record_as(record, struct perf_aux);
	struct aux_fragment aux = aux_fragment_of(&body, fragments->survey->units.type->has_frames);
	struct aux_ring *ring = ring_of(fragments, record);
	struct perf_piece piece = { .formatted = aux.formatted,
				    .cpu = record->cpu,
				    .time = record->time == NO_TIME ? 0 : record->time };
	u64 start = aux.start, end = start + aux.size;
	enum sink_verdict verdict;
	struct perf_span span;

	ring->overwrites = aux.snapshot;
	fragments->has_snapshots |= aux.snapshot;
	if (aux.size)
		queue_unannounced(fragments, ring, start);
	span_note(&ring->span, record->pid, record->tid);
	span = span_close(fragments, ring, &aux, now);
	verdict = piece.formatted ? check_shared_sink(fragments, record, ring, start, end) :
				    SINK_WHOLE;
	if (aux.wrapped)
		queue_gap(fragments, &piece, GAP_WRAP, 0);
	else if (verdict != SINK_WHOLE)
		queue_gap(fragments, &piece, GAP_SHARED_SINK, 0);
	if (verdict == SINK_REPEATED) {
		ring->position = end;
	} else if (aux.size) {
		piece.wrapped = aux.wrapped;
		piece.since = span.since;
		piece.tid = span_thread(fragments->survey, &span, ring->id);
		if (start < ring->position && !ring->overwrites)
			queue_gap(fragments, &piece, GAP_DAMAGED, min(end, ring->position) - start);
		queue_trace(fragments, ring, piece, start, end);
	}
	if (aux.ring_full)
		queue_gap(fragments, &piece, GAP_RING_FULL, 0);
	if (aux.sink_full)
		queue_gap(fragments, &piece, GAP_SINK_FULL, 0);
	if (aux.sink_error)
		queue_gap(fragments, &piece, GAP_SINK_ERROR, 0);
}

/* The kernel may write no AUX record for a run without bytes, so update the shared sink now. */
static void ring_note(struct perf_fragments *fragments, struct aux_ring *ring, s32 pid, s32 tid)
{
	span_note(&ring->span, pid, tid);
	if (!fragments->survey->is_raw)
		span_merge(fragments->undrained, ring->span);
}

static void start_apply(struct perf_fragments *fragments, const struct perf_record *record, u64 now)
{
	struct perf_task task = perf_record_as(record, struct perf_task);
	struct aux_ring *ring = ring_of(fragments, record);
	struct sink_user *user = user_of(fragments, record);

	if (user)
		shared_sinks_start(&fragments->sinks, user, task.tid);
	ring->span = (struct perf_span){ .since = now };
	ring_note(fragments, ring, task.pid, task.tid);
}

static void target_switch_apply(struct perf_fragments *fragments, const struct perf_record *record,
				bool out)
{
	struct sink_user *user = user_of(fragments, record);

	if (user)
		shared_sinks_run(&fragments->sinks, user, record->tid);
	else if (shares_by_turns(fragments))
		shared_sinks_switch(&fragments->sinks, record->tid, out);
	if (!out && record->cpu != NO_CPU)
		ring_note(fragments, ring_of(fragments, record), record->pid, record->tid);
	else if (!out && !fragments->survey->is_raw && !fragments->survey->store.per_thread)
		span_note(fragments->undrained, record->pid, record->tid);
}

/* An inherited event keeps running across a switch between two threads that both have it. */
static void switch_apply(struct perf_fragments *fragments, const struct perf_record *record)
{
	struct perf_task other = perf_record_as(record, struct perf_task);
	bool out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	s32 pid = out ? other.pid : record->pid, tid = out ? other.tid : record->tid;

	if (record->type == PERF_RECORD_SWITCH)
		target_switch_apply(fragments, record, out);
	else if (fragments->survey->store.whole_cpus)
		ring_note(fragments, ring_of(fragments, record), pid, tid);
}

static void auxtrace_apply(struct perf_fragments *fragments, const struct perf_record *record,
			   u64 now)
{
	struct perf_auxtrace auxtrace = perf_record_as(record, struct perf_auxtrace);
	struct aux_ring *ring = ring_of(fragments, record);
	struct perf_extent extent =
		perf_store_find(&fragments->survey->store, ring->id, auxtrace.offset, UINT64_MAX);

	queue_unannounced(fragments, ring, extent.size ? extent.position + extent.size : 0);
	ring->span.since = now;
}

void perf_fragments_apply(struct perf_fragments *fragments, const struct perf_record *record,
			  u64 now)
{
	if (!fragments->survey->units.all.count)
		return;
	switch (record->type) {
	case PERF_RECORD_AUX:
		aux_apply(fragments, record, now);
		break;
	case PERF_RECORD_ITRACE_START:
		start_apply(fragments, record, now);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		switch_apply(fragments, record);
		break;
	case PERF_RECORD_LOST:
		queue_gap(
			fragments,
			&(struct perf_piece){ .cpu = record->cpu,
					      .time = record->time == NO_TIME ? 0 : record->time },
			GAP_SIDEBAND_LOST, 0);
		break;
	case RECORD_AUXTRACE:
		if (!fragments->survey->has_aux_records)
			auxtrace_apply(fragments, record, now);
		break;
	}
}

void perf_fragments_finish(struct perf_fragments *fragments)
{
	const struct perf_survey *survey = fragments->survey;
	const struct perf_piece anywhere = { .cpu = NO_CPU };
	u64 lost = max(survey->samples.lost_records, survey->samples.lost_samples);
	const struct stored_ring *stored;

	table_for_each(stored, &survey->store.rings)
		if (survey->units.all.count)
			queue_unannounced(fragments, table_get(&fragments->rings, &stored->id),
					  UINT64_MAX);
	if (shares_by_turns(fragments) && shared_sinks_finish(&fragments->sinks) != SINK_WHOLE)
		queue_gap(fragments, &anywhere, GAP_SHARED_SINK, 0);
	if (survey->samples.any && lost)
		queue_gap(fragments, &anywhere, GAP_SAMPLES_LOST, lost);
	if (survey->damaged || (survey->samples.any && survey->samples.damaged))
		queue_gap(fragments, &anywhere, GAP_DAMAGED, survey->unread);
	if (survey->cut_short)
		queue_gap(fragments, &anywhere, GAP_TRUNCATED, 0);
}
