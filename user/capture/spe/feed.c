// SPDX-License-Identifier: MIT
#include "capture/spe/feed.h"

#include <sys/ioctl.h>

#include "base/clock.h"
#include "capture/spe/splitter.h"
#include "capture/timeline.h"
#include "perf/branch_stack.h"

#define MIDR_PATH "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1"

struct spe_cpu {
	struct spe_splitter splitter;
	u64 consumed;  /* of its AUX ring */
	bool disabled; /* Linux disables an event after a truncated AUX record */
	bool reported; /* it has no SPE, and that is a gap already */
};

struct spe_feed {
	struct feed feed;
	const struct sampler_options *options;
	struct timeline *timeline;
	struct perf_rings rings;
	VEC(struct spe_cpu) cpus; /* parallel to the rings */
	bool stopped;
};

static struct spe_feed *spe_of(struct feed *feed)
{
	return container_of(feed, struct spe_feed, feed);
}

static void place(void *spe, const struct record *record)
{
	timeline_place(((struct spe_feed *)spe)->timeline, record);
}

static void place_gap(struct spe_feed *spe, const struct perf_ring *ring,
		      enum ttr_gap_reason reason, u64 start, u64 end)
{
	struct ttr_gap gap = { start, .reason = reason, .cpu = ring->cpu, .pid = TTR_NONE };

	place(spe, RECORD(TTR_GAP, end, &gap));
}

/* SPE's timestamps are those of the virtual counter. */
static void read_clock(struct ttr_spe *fixed)
{
	fixed->counter = fixed->counter_time = clock_now();
	fixed->frequency = NS_PER_SECOND;
#ifdef __aarch64__
	asm volatile("isb; mrs %0, cntvct_el0; mrs %1, cntfrq_el0"
		     : "=r"(fixed->counter), "=r"(fixed->frequency));
#endif
}

/* The driver pads the end of the ring, so no record wraps. */
static void consume(struct spe_feed *spe, struct perf_ring *ring, struct spe_cpu *cpu, u64 end)
{
	const size_t ring_size = spe->rings.aux_size;

	read_clock(&cpu->splitter.fixed);
	while (cpu->consumed < end) {
		size_t at = cpu->consumed % ring_size,
		       size = min(end - cpu->consumed, ring_size - at);

		spe_splitter_put(&cpu->splitter, ring->aux + at, size, cpu->consumed, ring->time);
		cpu->consumed += size;
	}
	spe_splitter_drained(&cpu->splitter);
	/* Pairs with the kernel's test for room in perf_aux_output_begin(). */
	__atomic_store_n(&ring->control->aux_tail, cpu->consumed, __ATOMIC_RELEASE);
}

static void take_aux(struct spe_feed *spe, struct perf_ring *ring, struct spe_cpu *cpu,
		     const struct perf_aux *aux)
{
	consume(spe, ring, cpu, aux->offset + aux->size);
	if (aux->flags & PERF_AUX_FLAG_COLLISION)
		place_gap(spe, ring, TTR_GAP_COLLISION, ring->time, ring->time);
	if (aux->flags & PERF_AUX_FLAG_TRUNCATED) {
		place_gap(spe, ring, TTR_GAP_SAMPLES_LOST, ring->time, clock_now());
		cpu->disabled = true;
	}
}

/* The lost records may have been switches, or an AUX record that disabled the event. */
static void take_loss(struct spe_feed *spe, const struct perf_ring *ring, struct spe_cpu *cpu)
{
	spe_splitter_switch(&cpu->splitter,
			    (struct spe_run){ ring->time_before, TTR_NONE, TTR_NONE });
	place_gap(spe, ring, TTR_GAP_SAMPLES_LOST, ring->time_before, ring->time);
	cpu->disabled = true;
}

static void take_record(struct spe_feed *spe, struct perf_ring *ring, struct spe_cpu *cpu,
			const struct perf_event_header *header)
{
	/* Each record ends with its process and thread, and then its time. */
	const struct perf_task *task =
		(const void *)((const u8 *)header + header->size - 2 * sizeof(u64));
	bool switches =
		header->type == PERF_RECORD_SWITCH || header->type == PERF_RECORD_SWITCH_CPU_WIDE;

	if (header->type == PERF_RECORD_AUX)
		take_aux(spe, ring, cpu, (const void *)(header + 1));
	else if (header->type == PERF_RECORD_LOST)
		take_loss(spe, ring, cpu);
	else if (header->type == PERF_RECORD_ITRACE_START ||
		 (switches && !(header->misc & PERF_RECORD_MISC_SWITCH_OUT)))
		spe_splitter_switch(&cpu->splitter,
				    (struct spe_run){ ring->time, task->pid, task->tid });
}

static void read_ring(struct spe_feed *spe, struct perf_ring *ring, struct spe_cpu *cpu)
{
	for (const void *record; (record = perf_rings_next(&spe->rings, ring));) {
		if (ring->aux)
			take_record(spe, ring, cpu, record);
		else if (!cpu->reported)
			place_gap(spe, ring, TTR_GAP_NO_SOURCE, ring->time, ring->time);
		cpu->reported = true;
	}
	if (!ring->aux)
		return;
	if (spe->stopped && perf_ring_poll_lost(ring))
		take_loss(spe, ring, cpu);
	if (spe->stopped)
		consume(spe, ring, cpu,
			__atomic_load_n(&ring->control->aux_head, __ATOMIC_ACQUIRE));
	else if (cpu->disabled)
		perf_ring_ioctl(ring, PERF_EVENT_IOC_ENABLE, NULL);
	cpu->disabled = false;
}

/* The records go straight to the timeline, which copies them out of the rings. */
static bool spe_feed_next(struct feed *feed, struct record *record __maybe_unused)
{
	struct spe_feed *spe = spe_of(feed);

	perf_rings_refresh(&spe->rings);
	for (size_t i = 0; i < spe->cpus.count; i++)
		read_ring(spe, &spe->rings.all.at[i], &spe->cpus.at[i]);
	feed->ended = spe->stopped;
	return false;
}

/* An event has written its last AUX record when the ioctl returns. */
static int spe_stop(struct feed *feed, struct error *err)
{
	struct spe_feed *spe = spe_of(feed);

	vec_for_each(ring, &spe->rings.all)
		if (perf_ring_ioctl(ring, PERF_EVENT_IOC_DISABLE, NULL))
			return fail(err, "cannot stop SPE: %m; look in the kernel log");
	spe->stopped = true;
	return 0;
}

static void spe_close(struct feed *feed)
{
	struct spe_feed *spe = spe_of(feed);
	u64 samples = 0;

	vec_for_each(cpu, &spe->cpus) {
		samples += cpu->splitter.samples;
		spe_splitter_free(&cpu->splitter);
	}
	if (feed->ended)
		notify(spe->options->notice, "took %" PRIu64 " sample%s", samples,
		       samples == 1 ? "" : "s");
	vec_free(&spe->cpus);
	perf_rings_close(&spe->rings);
	free(spe);
}

static int spe_begin(struct feed *feed, struct timeline *timeline, struct error *err __maybe_unused)
{
	struct spe_feed *spe = spe_of(feed);
	const struct ttr_event event = { .period = spe->options->period };
	const char *name = spe->options->events.list.at->name;

	spe->timeline = timeline;
	timeline_put(timeline, RECORD(TTR_EVENT, clock_now(), &event, .tail = name,
				      .tail_size = strlen(name)));
	timeline_put(timeline, RECORD(TTR_SPE | TTR_REQUIRED, 0, &spe->cpus.at->splitter.fixed));
	return 0;
}

struct feed *spe_open(const void *options, const struct target *target, struct error *err)
{
	static const struct feed_ops ops = { spe_feed_next, spe_stop, spe_close, spe_begin };
	struct spe_feed *spe = xnew(struct spe_feed);

	spe->options = options;
	if (spe_events_open(&spe->rings, options, target, err)) {
		spe_close(&spe->feed);
		return NULL;
	}
	vec_for_each(ring, &spe->rings.all) {
		struct ttr_spe fixed = { .period = spe->options->period, .cpu = ring->cpu };

		if (spe_branches_are_filtered(&spe->options->events.list.at->parts.at->attr, 0))
			fixed.flags = TTR_SPE_FILTERED;
		procfs_number(&fixed.midr, MIDR_PATH, ring->cpu);
		vec_push(&spe->cpus,
			 (struct spe_cpu){ .splitter = { fixed, place, .context = spe } });
	}
	perf_rings_start(&spe->rings, target);
	spe->feed = (struct feed){ .ops = &ops, .backend = "perf", .fd = spe->rings.fd };
	return &spe->feed;
}
