// SPDX-License-Identifier: MIT
#include "input/perf/spe.h"

#include "base/heap.h"
#include "input/perf/spe_stream.h"
#include "perf/branch_stack.h"

/* Each has a buffer. */
#define RINGS_MAX 8192

/* The threads that may have run. An ID is NO_TID if they differ in it. */
struct candidates {
	bool any;
	s32 pid, tid;
};

struct spe_ring {
	s32 id, cpu;
	struct spe_stream stream;
	const struct spe_sources *sources;

	struct spe_sample next;
	u64 time;      /* of @next, or zero */
	bool waiting;  /* @next has no time, and no AUX record has covered it */
	u64 announced; /* the position at which the last AUX record ends */

	struct candidates running; /* as of the last switch */
	bool switched_out;
	struct candidates recent, covered; /* since the last AUX record, and during it */
};

static bool is_before(const struct spe_ring *a, const struct spe_ring *b)
{
	return a->time != b->time ? a->time < b->time : a->id < b->id;
}

static void add_gap(struct perf_spe *spe, enum gap_reason reason, s32 cpu, u64 bytes, u64 time)
{
	vec_push(&spe->gaps,
		 (struct gap){ reason, cpu, bytes, .time_start = time, .time_end = time });
}

/* perf's snapshots have no AUX records. */
static void report_losses(struct perf_spe *spe, struct spe_ring *ring)
{
	struct spe_stream *stream = &ring->stream;

	if (stream->missing)
		add_gap(spe, spe->survey->has_aux_records ? GAP_NO_DATA : GAP_WRAP, ring->cpu,
			stream->missing, ring->time);
	if (stream->parser.skipped)
		add_gap(spe, GAP_BAD_RECORD, ring->cpu, stream->parser.skipped, ring->time);
	stream->missing = stream->parser.skipped = 0;
}

static bool must_wait(const struct perf_spe *spe, const struct spe_ring *ring)
{
	return !ring->time && !spe->ended && ring->next.operation.offset >= ring->announced;
}

static void schedule(struct perf_spe *spe, struct spe_ring *ring)
{
	ring->waiting = must_wait(spe, ring);
	if (!ring->waiting)
		heap_push(&spe->due, ring, is_before);
}

/* Reads the ring's next record. Returns 1, 0 if it has no more, or -1. */
static int advance(struct perf_spe *spe, struct spe_ring *ring, struct error *err)
{
	int ret = spe_stream_next(&ring->stream, &ring->next.operation, err);
	u64 timestamp = ring->next.operation.fields[FIELD_TIMESTAMP];

	spe->input->done = max(spe->input->done, ring->stream.rest.offset);
	if (unlikely(ring->stream.missing || ring->stream.parser.skipped))
		report_losses(spe, ring);
	ring->time = spe->timed && timestamp ? trace_time(&spe->survey->clock, timestamp) : 0;
	return ret;
}

static struct spe_ring *ring_of(const struct perf_spe *spe, s32 tid, s32 cpu)
{
	s32 id = perf_store_ring_at(&spe->survey->store, tid, cpu);

	return table_find(&spe->rings, &id);
}

static void add_ring(struct perf_spe *spe, const struct stored_ring *stored)
{
	const struct perf_store *store = &spe->survey->store;
	struct spe_ring *ring = table_get(&spe->rings, &stored->id);

	ring->cpu = store->per_thread ? NO_CPU : stored->id;
	ring->stream = (struct spe_stream){ store, .ring = stored };
	ring->sources = spe_info_sources(&spe->survey->spe, ring->cpu);
}

static void add_cut(struct perf_spe *spe, const struct spe_cut *cut)
{
	struct spe_ring *ring = ring_of(spe, cut->tid, cut->cpu);

	if (ring)
		vec_push(&ring->stream.cuts, cut->position);
}

/* TIME_CONV converts to perf's own clock, and not to one that -k chose. */
static bool has_times(const struct perf_survey *survey)
{
	bool any = false;

	vec_for_each(attr, &survey->file->attrs)
		any |= !!(attr->sample_type & PERF_SAMPLE_TIME);
	return any && survey->clock.known && !survey->attr->use_clockid;
}

int perf_spe_open(struct perf_spe *spe, const struct perf_survey *survey, struct input *input,
		  struct error *err)
{
	const struct perf_event_attr *attr = survey->attr;
	size_t index = attr - survey->file->attrs.at;
	bool filtered = spe_branches_are_filtered(attr, survey->file->config3s.at[index]);
	const struct stored_ring *stored;
	struct spe_ring *ring;

	if (survey->store.rings.entries.count > RINGS_MAX)
		return fail_limit(err, RINGS_MAX, "CPUs or threads with SPE records");
	*spe = (struct perf_spe){
		.survey = survey,
		.input = input,
		.blank = { .event = survey->samples.events.at[index].event,
			   .branch_coverage = filtered ? BRANCHES_FILTERED : BRANCHES_ONE,
			   .period = attr->freq ? 1 : attr->sample_period },
		.timed = has_times(survey),
		.rings = TABLE(struct spe_ring, id),
	};
	input->total = survey->file->size;
	table_for_each(stored, &survey->store.rings)
		add_ring(spe, stored);
	vec_for_each(cut, &survey->spe.cuts)
		add_cut(spe, cut);
	table_for_each(ring, &spe->rings) {
		int ret = advance(spe, ring, err);

		if (ret < 0)
			return -1;
		if (ret)
			schedule(spe, ring);
	}
	return 0;
}

void perf_spe_free(struct perf_spe *spe)
{
	struct spe_ring *ring;

	table_for_each(ring, &spe->rings)
		spe_stream_free(&ring->stream);
	table_clear(&spe->rings);
	vec_free(&spe->due);
	vec_free(&spe->gaps);
}

static void candidates_add(struct candidates *all, struct candidates more)
{
	if (!all->any)
		*all = more;
	if (more.any && all->pid != more.pid)
		all->pid = NO_TID;
	if (more.any && all->tid != more.tid)
		all->tid = NO_TID;
}

/* Returns NO_TID if the thread is not known. */
static inline s32 process_of(struct perf_spe *spe, s32 tid)
{
	const struct machine *machine = spe->input->machine;
	typeof(spe->last_thread) *last = &spe->last_thread;

	if (last->tid != tid || last->epoch != machine->epoch + 1) {
		const struct thread *thread = machine_thread(machine, tid);

		*last = (typeof(*last)){ machine->epoch + 1, thread ? thread->pid : NO_TID, tid };
	}
	return last->pid;
}

static struct candidates candidates_of_thread(struct perf_spe *spe, s32 tid)
{
	return (struct candidates){ true, process_of(spe, tid), tid };
}

/* The threads that perf's own records allow for the ring's next record. */
static struct candidates candidates_by_records(struct perf_spe *spe, const struct spe_ring *ring)
{
	const struct perf_survey *survey = spe->survey;
	struct candidates found = ring->recent;

	if (survey->store.per_thread)
		return candidates_of_thread(spe, ring->id);
	if (survey->store.whole_cpus && !survey->has_switch_records)
		return (struct candidates){ false, NO_TID, NO_TID };
	if (ring->time && survey->has_any_switches)
		found = ring->running;
	else if (ring->next.operation.offset < ring->announced)
		found = ring->covered;
	return found.any ? found : candidates_of_thread(spe, survey->store.first_tid);
}

/* In a PID namespace the context has a thread's ID outside it, which perf's records never use. */
static void find_thread(struct perf_spe *spe, const struct spe_ring *ring, struct sample *sample)
{
	enum operation_field context = operation_has(&ring->next.operation, FIELD_CONTEXT_EL2) ?
					       FIELD_CONTEXT_EL2 :
					       FIELD_CONTEXT_EL1;
	bool has_context = operation_has(&ring->next.operation, context);
	struct candidates found;

	sample->tid = ring->next.operation.fields[context];
	sample->pid = has_context ? process_of(spe, sample->tid) : NO_TID;
	if (sample->pid != NO_TID || (has_context && spe->survey->store.whole_cpus))
		return;
	found = candidates_by_records(spe, ring);
	sample->pid = found.pid;
	sample->tid = found.tid;
}

static void give_sample(struct perf_spe *spe, struct spe_ring *ring, struct input_item *item)
{
	struct sample *sample = &item->sample;

	item->kind = ITEM_SAMPLE;
	*sample = spe->blank;
	sample->cpu = ring->cpu;
	sample->time = ring->time;
	spe_sample_fill(sample, &ring->next, ring->sources);
	find_thread(spe, ring, sample);
	spe->unattributed += sample->pid == NO_TID && !sample->kernel;
	spe->current = ring;
}

static u64 stored_end(const struct spe_ring *ring)
{
	const struct perf_extent *last = vec_last(&ring->stream.ring->extents);

	return last->position + last->size;
}

static void end_records(struct perf_spe *spe)
{
	struct spe_ring *ring;

	spe->ended = true;
	table_for_each(ring, &spe->rings) {
		if (ring->announced > stored_end(ring))
			add_gap(spe, GAP_NO_DATA, ring->cpu, ring->announced - stored_end(ring), 0);
		if (ring->waiting)
			schedule(spe, ring);
	}
}

static bool is_due(const struct spe_ring *ring, u64 time)
{
	return !ring->time || ring->time < time || time == NO_TIME;
}

static bool give_gap(struct perf_spe *spe, struct input_item *item)
{
	if (spe->ended && spe->unattributed && !spe->due.count) {
		vec_push(&spe->gaps,
			 (struct gap){ GAP_UNATTRIBUTED, NO_CPU, .samples = spe->unattributed });
		spe->unattributed = 0;
	}
	if (!spe->gaps.count)
		return false;
	item->kind = ITEM_GAP;
	item->gap = spe->gaps.at[--spe->gaps.count];
	return true;
}

int perf_spe_next(struct perf_spe *spe, u64 time, struct input_item *item, struct error *err)
{
	struct spe_ring *ring = spe->current;
	int ret = ring ? advance(spe, ring, err) : 0;

	spe->current = NULL;
	if (ret < 0)
		return -1;
	if (ret && !spe->gaps.count && !must_wait(spe, ring) && is_due(ring, time)) {
		give_sample(spe, ring, item);
		return 1;
	}
	if (ret)
		schedule(spe, ring);
	if (time == NO_TIME && !spe->ended)
		end_records(spe);
	if (give_gap(spe, item))
		return 1;
	if (!spe->due.count || !is_due(spe->due.at[0], time))
		return 0;
	give_sample(spe, heap_pop(&spe->due, is_before), item);
	return 1;
}

static void note_thread(struct spe_ring *ring, s32 pid, s32 tid)
{
	ring->running = (struct candidates){ true, pid, tid };
	ring->switched_out = false;
	candidates_add(&ring->recent, ring->running);
}

static void announce(struct perf_spe *spe, struct spe_ring *ring, const struct perf_record *record,
		     u64 end)
{
	ring->announced = end;
	ring->covered = ring->recent;
	candidates_add(&ring->covered,
		       (struct candidates){ record->tid != NO_TID, record->pid, record->tid });
	if (spe->survey->has_any_switches)
		ring->recent = ring->switched_out ? (struct candidates){ 0 } : ring->running;
	if (ring->waiting)
		schedule(spe, ring);
}

static void apply_aux(struct perf_spe *spe, const struct perf_record *record, u64 time)
{
	struct perf_aux aux = perf_record_as(record, struct perf_aux);
	struct spe_ring *ring = ring_of(spe, record->tid, record->cpu);

	if (aux.flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL))
		add_gap(spe, GAP_SAMPLES_LOST, record->cpu, 0, time);
	if (aux.flags & PERF_AUX_FLAG_COLLISION)
		add_gap(spe, GAP_COLLISION, record->cpu, 0, time);
	if (aux.flags & PERF_AUX_FLAG_OVERWRITE)
		return;
	if (ring)
		announce(spe, ring, record, aux.offset + aux.size);
	else if (aux.size)
		add_gap(spe, GAP_NO_DATA, record->cpu, aux.size, time);
}

static void apply_switch(struct spe_ring *ring, const struct perf_record *record)
{
	struct perf_task other = perf_record_as(record, struct perf_task);
	bool out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;

	if (record->type == PERF_RECORD_ITRACE_START ||
	    (record->type == PERF_RECORD_SWITCH_CPU_WIDE && out))
		note_thread(ring, other.pid, other.tid);
	else if (out)
		ring->switched_out = true;
	else
		note_thread(ring, record->pid, record->tid);
}

void perf_spe_apply(struct perf_spe *spe, const struct perf_record *record)
{
	u64 time = record->time == NO_TIME ? 0 : record->time;
	struct spe_ring *ring;

	if (!spe->survey)
		return;
	switch (record->type) {
	case PERF_RECORD_AUX:
		apply_aux(spe, record, time);
		break;
	case PERF_RECORD_LOST:
		add_gap(spe, GAP_SIDEBAND_LOST, record->cpu, 0, time);
		break;
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		ring = ring_of(spe, record->tid, record->cpu);
		if (ring)
			apply_switch(ring, record);
		break;
	}
}
