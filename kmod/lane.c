// SPDX-License-Identifier: GPL-2.0
/*
 * A sink's write pointer is valid only while it is stopped, and a stopped sink discards its input.
 * So a segment ends with every source of the sink stopped:
 *
 *	RUNNING --- a timer or a fence interrupts the tracing CPUs ---> PAUSING
 *	PAUSING --- each stops its source and spins; one finds none left ---> SWAPPING
 *	SWAPPING --- that one moves the sink to the next segment ---> RUNNING
 *	PAUSING --- a CPU has not answered in time; nothing is lost ---> RUNNING
 *
 * A per-CPU sink goes through the same phases, with nobody to wait for.
 */
#include "clock.h"
#include "lane.h"

/*
 * A CPU cannot answer while it waits, with interrupts off, for a lock that a spinning CPU holds.
 * That is rare, and a virtual CPU can be away for tens of milliseconds, so the limit is generous.
 */
#define PAUSE_TIMEOUT_NS (100 * NSEC_PER_MSEC)

static int state_next_generation(int state)
{
	return (unsigned int)(state | TT_LANE_PHASE_MASK) + 1;
}

int tt_lane_init(struct tt_lane *lane, struct tt_store *store, u32 sink)
{
	lane->store = store;
	tt_store_attach(store, &lane->cursor, sink);
	tt_pace_init(&lane->pace, store->blocks.size, store->halvings, store->sink->capacity);
	return zalloc_cpumask_var(&lane->tracing, GFP_KERNEL) ? 0 : -ENOMEM;
}

void tt_lane_destroy(struct tt_lane *lane)
{
	free_cpumask_var(lane->tracing);
}

/* A per-CPU sink is only started when it is needed, so an idle CPU can power down without loss. */
void tt_lane_mark_dirty(struct tt_lane *lane)
{
	if (lane->store->sink->per_cpu)
		tt_store_open(lane->store, &lane->cursor);
	WRITE_ONCE(lane->dirty, true);
	/* Pairs with the barrier in tt_swap_fence(). */
	smp_mb();
}

bool tt_lane_begin(struct tt_lane *lane)
{
	int state = atomic_read(&lane->state);

	if ((state & TT_LANE_PHASE_MASK) != TT_LANE_RUNNING)
		return false;
	WRITE_ONCE(lane->began, tt_now());
	return atomic_cmpxchg(&lane->state, state, state + TT_LANE_PAUSING) == state;
}

static void lane_swap(struct tt_lane *lane, int state)
{
	u64 opened = lane->cursor.opened, began = READ_ONCE(lane->began);
	u64 paused = tt_now();
	u32 bytes = tt_store_close(lane->store, &lane->cursor);

	if (!lane->store->sink->per_cpu)
		tt_store_open(lane->store, &lane->cursor);
	tt_pace_adapt(&lane->pace, bytes, paused - opened, tt_now() - began);
	tt_pace_restart(&lane->pace);
	/* Pairs with the acquire in lane_holds_trace_from(): the segment is in the queue. */
	smp_store_release(&lane->dirty, false);
	/* Pairs with the acquire in tt_lane_is_running(). */
	atomic_set_release(&lane->state, state_next_generation(state));
}

static bool lane_abandon(struct tt_lane *lane, int state)
{
	tt_pace_restart(&lane->pace);
	return atomic_cmpxchg(&lane->state, state, state_next_generation(state)) == state;
}

static enum tt_lane_outcome lane_advance(struct tt_lane *lane, u64 deadline)
{
	/* Pairs with the exchange in tt_lane_begin(): the mask that we read is this swap's. */
	int state = atomic_read_acquire(&lane->state);

	if ((state & TT_LANE_PHASE_MASK) != TT_LANE_PAUSING)
		return TT_LANE_WAITED;
	if (!cpumask_empty(lane->tracing))
		return tt_now() > deadline && lane_abandon(lane, state) ? TT_LANE_ABANDONED :
									  TT_LANE_WAITED;
	if (atomic_cmpxchg(&lane->state, state, state - TT_LANE_PAUSING + TT_LANE_SWAPPING) !=
	    state)
		return TT_LANE_WAITED;
	lane_swap(lane, state);
	return TT_LANE_SWAPPED;
}

/* SWAPPING needs no limit here, because each of the sink's own waits has one. */
enum tt_lane_outcome tt_lane_wait(struct tt_lane *lane)
{
	u64 deadline = tt_now() + PAUSE_TIMEOUT_NS;
	enum tt_lane_outcome outcome = TT_LANE_WAITED;

	while (outcome == TT_LANE_WAITED && !tt_lane_is_running(lane)) {
		outcome = lane_advance(lane, deadline);
		cpu_relax();
	}
	return outcome;
}
