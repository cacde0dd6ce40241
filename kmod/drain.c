// SPDX-License-Identifier: GPL-2.0
/* Each step returns false if the ring is full, and can be repeated later: none waits for room. */
#include <linux/sizes.h>
#include <linux/slab.h>

#include "clock.h"
#include "drain.h"

#define PIECE_SIZE_MAX SZ_256K
/* Below this it is better to wait for room than to fill the ring with headers. */
#define PIECE_SIZE_MIN SZ_4K
#define CLOCK_PERIOD_NS NSEC_PER_SEC
/* The reader frees space without a system call, so a full ring has to be polled. */
#define RETRY_MS 4
#define NUDGE_BELOW_PERCENT 95

struct tt_announcement {
	struct tracetool_source record;
	bool known;
	bool written;
};

static bool drain_sources(struct tt_drain *drain)
{
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		struct tt_announcement *source = &drain->sources[cpu];

		/* Pairs with the release in tt_drain_announce(). */
		if (source->written || !smp_load_acquire(&source->known))
			continue;
		if (!tt_ring_put(drain->ring, TRACETOOL_RECORD_SOURCE, &source->record))
			return false;
		source->written = true;
	}
	return true;
}

static bool drain_clock(struct tt_drain *drain)
{
	struct tracetool_clock clock = {};

	tt_hardware_read_clock(&clock);
	if (!tt_ring_put(drain->ring, TRACETOOL_RECORD_CLOCK, &clock))
		return false;
	drain->clock_due = clock.time + CLOCK_PERIOD_NS;
	return true;
}

/* Writes the SOURCE, CLOCK, SWITCH and CODE records that must precede the queued trace. */
static bool drain_context(struct tt_drain *drain)
{
	if (!drain_sources(drain))
		return false;
	if (tt_now() >= drain->clock_due && !drain_clock(drain))
		return false;
	return tt_switches_drain(drain->switches, drain->ring) &&
	       tt_code_log_drain(&drain->code, drain->ring) &&
	       tt_kernel_code_drain(drain->kernel_code, drain->ring);
}

static u32 drain_piece_size(struct tt_drain *drain, u32 left)
{
	size_t room =
		min3(tt_ring_room(drain->ring), drain->ring->size / 4, (size_t)PIECE_SIZE_MAX);

	if (room < sizeof(struct tracetool_trace) + min_t(u32, left, PIECE_SIZE_MIN))
		return 0;
	return min_t(u32, left, ALIGN_DOWN(room - sizeof(struct tracetool_trace), TT_FRAME_SIZE));
}

static bool drain_piece(struct tt_drain *drain, const struct tt_segment *segment)
{
	struct tracetool_trace piece = {
		.sink = segment->sink,
		.size = drain_piece_size(drain, segment->size - drain->copied),
		.time_start = segment->time_start,
		.time_end = segment->time_end,
	};
	const void *data;

	if (!piece.size)
		return false;
	data = tt_store_read(drain->store, segment, drain->copied, &piece.size);
	piece.header.flags = drain->piece_flags;
	if (!drain->copied)
		piece.header.flags |= TRACETOOL_PIECE_FIRST;
	if (drain->copied + piece.size == segment->size)
		piece.header.flags |= TRACETOOL_PIECE_LAST;
	if (!tt_ring_write(drain->ring, TRACETOOL_RECORD_TRACE, &piece, sizeof(piece), data,
			   piece.size))
		return false;
	drain->copied += piece.size;
	return true;
}

static bool drain_entry(struct tt_drain *drain, struct tt_entry *entry)
{
	if (entry->is_gap)
		return tt_ring_put(drain->ring, TRACETOOL_RECORD_GAP, &entry->gap);

	while (drain->copied < entry->segment.size) {
		if (!drain_piece(drain, &entry->segment))
			return false;
		cond_resched();
	}
	drain->copied = 0;
	return true;
}

static bool drain_all(struct tt_drain *drain)
{
	struct tt_entry entry;

	while (tt_store_peek(drain->store, &entry)) {
		/* Only between segments, or a stream of switches could delay one forever. */
		if (!drain->copied && !drain_context(drain))
			return false;
		if (!drain_entry(drain, &entry))
			return false;
		tt_store_consume(drain->store, &entry);
	}
	return drain_context(drain);
}

static bool drain_end(struct tt_drain *drain)
{
	return drain_clock(drain) && tt_ring_put(drain->ring, TRACETOOL_RECORD_END, &drain->end);
}

static void drain_work(struct work_struct *work)
{
	struct tt_drain *drain = container_of(work, struct tt_drain, work.work);
	bool finished, blocked;

	if (!READ_ONCE(drain->open) || drain->ring->ended)
		return;
	/* Pairs with the release in tt_drain_finish(): if it is set, the queue is complete. */
	finished = smp_load_acquire(&drain->finished);
	blocked = !drain_all(drain);
	blocked |= !drain->on_drained(drain);
	if (finished && !blocked)
		blocked = !drain_end(drain);
	WRITE_ONCE(drain->blocked, blocked);
	if (blocked)
		queue_delayed_work(drain->queue, &drain->work, msecs_to_jiffies(RETRY_MS));
}

int tt_drain_init(struct tt_drain *drain, struct tt_ring *ring, struct tt_store *store,
		  struct tt_switches *switches)
{
	drain->ring = ring;
	drain->store = store;
	drain->switches = switches;
	tt_code_log_init(&drain->code);
	INIT_DELAYED_WORK(&drain->work, drain_work);

	drain->sources = kcalloc(nr_cpu_ids, sizeof(*drain->sources), GFP_KERNEL);
	if (!drain->sources)
		return -ENOMEM;
	/* High priority and unbound, so that it does not wait for the CPUs that targets use. */
	drain->queue = alloc_workqueue("tracetool", WQ_UNBOUND | WQ_HIGHPRI, 1);
	if (!drain->queue) {
		kfree(drain->sources);
		return -ENOMEM;
	}
	return 0;
}

void tt_drain_destroy(struct tt_drain *drain)
{
	cancel_delayed_work_sync(&drain->work);
	destroy_workqueue(drain->queue);
	tt_code_log_destroy(&drain->code);
	tt_kernel_code_destroy(drain->kernel_code);
	kfree(drain->sources);
}

void tt_drain_announce(struct tt_drain *drain, const struct tracetool_source *record)
{
	struct tt_announcement *source = &drain->sources[record->cpu];

	if (source->known)
		return;
	source->record = *record;
	/* Pairs with the acquire in drain_sources(). */
	smp_store_release(&source->known, true);
}

void tt_drain_kick(struct tt_drain *drain)
{
	queue_delayed_work(drain->queue, &drain->work, 0);
}

void tt_drain_nudge(struct tt_drain *drain)
{
	if (!kfifo_is_empty(&drain->store->queue) || READ_ONCE(drain->code.count) ||
	    tt_switches_room(drain->switches) < NUDGE_BELOW_PERCENT)
		tt_drain_kick(drain);
}

void tt_drain_open(struct tt_drain *drain)
{
	WRITE_ONCE(drain->open, true);
	tt_drain_kick(drain);
}

void tt_drain_retry(struct tt_drain *drain)
{
	if (READ_ONCE(drain->blocked))
		mod_delayed_work(drain->queue, &drain->work, 0);
}

void tt_drain_finish(struct tt_drain *drain, const struct tracetool_end *end)
{
	drain->end = *end;
	/* Pairs with the acquire in drain_work(). */
	smp_store_release(&drain->finished, true);
	tt_drain_kick(drain);
}
