// SPDX-License-Identifier: MIT
/* The backend that records through Linux's own drivers, with cs_etm events. */
#include <sys/ioctl.h>

#include "base/clock.h"
#include "capture/backends/perf/events.h"
#include "capture/backends/perf/sink_lock.h"

struct perf_backend {
	struct feed feed;
	struct perf_rings rings;
	struct perf_rings switches; /* every task's context switches; may be empty */
	struct aux aux;		    /* its CPUs are those of @rings */
	struct sink_lock *lock;	    /* or NULL */
	VEC(struct aux_event) events;
	u64 arrivals;
	VEC(struct record *) batch;
	size_t handed;
	VEC(u64) consumed; /* each CPU's aux_tail, to be set when the batch ends */
	u64 horizon;	   /* the batch's end time; UINT64_MAX for the last one */
	u64 stopped;	   /* the time of perf_stop(), or zero */
	bool in_batch;
};

static struct perf_backend *backend_of(struct feed *feed)
{
	return container_of(feed, struct perf_backend, feed);
}

static void queue(void *context, const struct record *record)
{
	struct perf_backend *perf = context;
	struct record *copy = record_copy(&(struct record){
		record->type, record->time, record->fixed, .fixed_size = record->fixed_size });

	copy->tail = record->tail;
	copy->tail_size = record->tail_size;
	vec_push(&perf->batch, copy);
}

/* On a CPU with no trace unit, only a switch out is needed: it shows that a target ran there. */
static bool matters(const struct perf_ring *ring, const struct perf_event_header *header)
{
	switch (header->type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return ring->aux || header->misc & PERF_RECORD_MISC_SWITCH_OUT;
	case PERF_RECORD_EXIT:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_AUX:
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
	case PERF_RECORD_LOST:
		return true;
	default:
		return false;
	}
}

static struct aux_event *add_event(struct perf_backend *perf, const struct perf_ring *ring,
				   u32 type)
{
	vec_push(&perf->events,
		 (struct aux_event){ ring->time, type, ring - perf->rings.all.at, perf->arrivals++,
				     .time_before = ring->time_before });
	return vec_last(&perf->events);
}

/* Each record ends with its process and thread, and then its time. */
static u64 thread_of(const struct perf_event_header *header)
{
	return ((const u64 *)header)[header->size / sizeof(u64) - 2];
}

static void read_record(struct perf_backend *perf, const struct perf_ring *ring, const void *record)
{
	const struct perf_event_header *header = record;
	const void *body = header + 1;
	u64 thread = thread_of(header);
	struct aux_event *event;

	if (!matters(ring, header))
		return;
	event = add_event(perf, ring, header->type);
	event->pid = (s32)thread;
	event->tid = (s32)(thread >> 32);
	event->arrives = !(header->misc & PERF_RECORD_MISC_SWITCH_OUT);
	if (header->type == PERF_RECORD_AUX)
		event->fragment = aux_fragment_of(body, true);
	else if (header->type == PERF_RECORD_AUX_OUTPUT_HW_ID)
		event->hw_id = load_le64(body);
}

static void read_rings(struct perf_backend *perf)
{
	perf_rings_refresh(&perf->rings);
	vec_for_each(ring, &perf->rings.all) {
		for (const void *record; (record = perf_rings_next(&perf->rings, ring));)
			read_record(perf, ring, record);
		if (perf->stopped && perf_ring_poll_lost(ring))
			add_event(perf, ring, PERF_RECORD_LOST);
	}
}

/* Losing one of these records can cause a false gap, but cannot hide a real one. */
static void read_switches(struct perf_backend *perf)
{
	if (!perf->switches.all.count)
		return;
	perf_rings_refresh(&perf->switches);
	vec_for_each(ring, &perf->switches.all) {
		u32 cpu = vec_partition(&perf->rings.all, traced, traced->cpu < ring->cpu);

		for (const void *record; (record = perf_rings_next(&perf->switches, ring));) {
			const struct perf_event_header *header = record;

			if (header->type == PERF_RECORD_SWITCH_CPU_WIDE &&
			    !(header->misc & PERF_RECORD_MISC_SWITCH_OUT))
				vec_push(&perf->events,
					 (struct aux_event){
						 ring->time, AUX_ANY_SWITCH, cpu, perf->arrivals++,
						 .tid = (s32)(thread_of(header) >> 32) });
		}
	}
}

static int event_order(const void *left, const void *right)
{
	const struct aux_event *a = left, *b = right;

	return a->time != b->time ? compare(a->time, b->time) : compare(a->order, b->order);
}

/* Events after @horizon must wait, because earlier ones may be unread in another CPU's ring. */
static void take_events(struct perf_backend *perf, u64 horizon)
{
	size_t kept = 0;

	vec_sort(&perf->events, event_order);
	vec_for_each(event, &perf->events) {
		if (event->time > horizon) {
			perf->events.at[kept++] = *event;
			continue;
		}
		aux_take(&perf->aux, event);
		if (event->type == PERF_RECORD_AUX)
			perf->consumed.at[event->cpu] =
				event->fragment.start + event->fragment.size;
	}
	perf->events.count = kept;
}

/* Enables events that Linux disabled, now that the previous batch has freed buffer space. */
static void resume_events(struct perf_backend *perf)
{
	vec_for_each(cpu, &perf->aux.cpus) {
		if (cpu->disabled_since && !perf->stopped)
			perf_ring_ioctl(&perf->rings.all.at[cpu - perf->aux.cpus.at],
					PERF_EVENT_IOC_ENABLE, NULL);
		aux_resume(&perf->aux, cpu, clock_now());
	}
}

/* A start's record precedes its probe, so the two counts can be compared only at the end. */
static void check_lock(struct perf_backend *perf, u64 starts)
{
	if (HAVE_BPF && perf->lock && !sink_lock_is_intact(perf->lock, starts))
		aux_lose_lock(&perf->aux, perf->stopped ?: perf->horizon);
}

static void begin_batch(struct perf_backend *perf)
{
	perf->horizon = perf->stopped ? UINT64_MAX : clock_now();
	resume_events(perf);
	read_rings(perf);
	read_switches(perf);
	check_lock(perf, 0);
	take_events(perf, perf->horizon);
	if (perf->stopped) {
		check_lock(perf, perf->aux.starts);
		aux_finish(&perf->aux, perf->stopped);
	}
	perf->in_batch = true;
}

static void free_batch(struct perf_backend *perf)
{
	vec_for_each(record, &perf->batch)
		free(*record);
	perf->batch.count = perf->handed = 0;
}

static void end_batch(struct perf_backend *perf)
{
	free_batch(perf);
	/* Pairs with the kernel's test for room in perf_aux_output_begin(). */
	for (size_t i = 0; i < perf->rings.all.count; i++)
		__atomic_store_n(&perf->rings.all.at[i].control->aux_tail, perf->consumed.at[i],
				 __ATOMIC_RELEASE);
	perf->feed.settled = aux_oldest(&perf->aux, perf->horizon);
	perf->feed.ended = perf->horizon == UINT64_MAX;
	perf->in_batch = false;
}

static bool perf_next(struct feed *feed, struct record *record)
{
	struct perf_backend *perf = backend_of(feed);

	if (!perf->in_batch)
		begin_batch(perf);
	if (perf->handed == perf->batch.count) {
		end_batch(perf);
		return false;
	}
	*record = *perf->batch.at[perf->handed++];
	return true;
}

/* An event has written its last AUX record when the ioctl returns. */
static int perf_stop(struct feed *feed, struct error *err)
{
	struct perf_backend *perf = backend_of(feed);

	perf->stopped = clock_now();
	vec_for_each(ring, &perf->rings.all)
		if (perf_ring_ioctl(ring, PERF_EVENT_IOC_DISABLE, NULL))
			return fail(err, "cannot stop perf's cs_etm: %m; look in the kernel log");
	return 0;
}

static void perf_close(struct feed *feed)
{
	struct perf_backend *perf = backend_of(feed);

	free_batch(perf);
	perf_rings_close(&perf->rings);
	perf_rings_close(&perf->switches);
	if (HAVE_BPF && perf->lock)
		sink_lock_close(perf->lock);
	aux_free(&perf->aux);
	vec_free(&perf->events);
	vec_free(&perf->batch);
	vec_free(&perf->consumed);
	free(perf);
}

/* Per-CPU events never start or stop at the same time. */
static bool may_race_for_sink(const struct aux *aux)
{
	size_t sharing = 0;

	vec_for_each(cpu, &aux->cpus)
		sharing += cpu->data && !cpu->unit.has_trbe;
	return !aux->whole_cpus && sharing > 1;
}

struct feed *perf_backend_open(const struct trace_request *request, struct error *err)
{
	static const struct feed_ops ops = { perf_next, perf_stop, perf_close, NULL };
	struct perf_backend *perf = xnew(struct perf_backend);

	aux_init(&perf->aux, queue, perf);
	perf->aux.whole_cpus = request->target->scope == TARGET_CPUS;
	if (perf_events_open(request, &perf->rings, &perf->aux, err)) {
		perf_close(&perf->feed);
		return NULL;
	}
	vec_for_each(ring, &perf->rings.all)
		vec_push(&perf->consumed, 0);
	if (!perf->aux.whole_cpus)
		perf_events_open_switches(&perf->switches, &perf->aux);
	if (HAVE_BPF && may_race_for_sink(&perf->aux))
		perf->lock = sink_lock_open();
	perf->aux.locked = perf->lock;
	perf_rings_start(&perf->rings, request->target);
	perf->feed =
		(struct feed){ &ops, "perf", perf->rings.fd, .traces = true, .cuts = CUTS_NOTHING };
	return &perf->feed;
}
