/* SPDX-License-Identifier: GPL-2.0 */
/* A lane is one sink and the CPUs that feed it. They rendezvous to end each segment. */
#ifndef TT_LANE_H
#define TT_LANE_H

#include <linux/cpumask.h>

#include "pace.h"
#include "store.h"

/* The low bits of the state. A generation count above them keeps a CPU from ending a later swap. */
enum tt_lane_phase {
	TT_LANE_RUNNING,
	TT_LANE_PAUSING,
	TT_LANE_SWAPPING,
	TT_LANE_PHASE_MASK
};

struct tt_lane {
	atomic_t state;
	bool dirty;	       /* a source has run in the open segment */
	cpumask_var_t tracing; /* the CPUs whose sources run, or are about to */
	u64 began;	       /* when the latest swap began */
	struct tt_pace pace;
	struct tt_store *store;
	struct tt_cursor cursor;
} ____cacheline_aligned;

/* What the calling CPU did to end a swap. */
enum tt_lane_outcome {
	TT_LANE_WAITED,
	TT_LANE_SWAPPED,
	TT_LANE_ABANDONED,
};

int tt_lane_init(struct tt_lane *lane, struct tt_store *store, u32 sink);
void tt_lane_destroy(struct tt_lane *lane);

/* Call the rest with interrupts off, on a CPU that feeds the sink. */

/* Call this before a source first runs in a segment. */
void tt_lane_mark_dirty(struct tt_lane *lane);
/* Begins a swap. Returns false if one is already under way. */
bool tt_lane_begin(struct tt_lane *lane);
/* Spins until any swap is over, and may perform it. This CPU's source must be stopped. */
enum tt_lane_outcome tt_lane_wait(struct tt_lane *lane);

static inline bool tt_lane_is_running(struct tt_lane *lane)
{
	/* Pairs with the release in lane_swap(): the sink runs before any source does. */
	return (atomic_read_acquire(&lane->state) & TT_LANE_PHASE_MASK) == TT_LANE_RUNNING;
}

static inline bool tt_lane_enter(struct tt_lane *lane, unsigned int cpu)
{
	cpumask_set_cpu(cpu, lane->tracing);
	/* Pairs with the exchange in tt_lane_begin(): it sees this CPU, or this CPU the swap. */
	smp_mb__after_atomic();
	return tt_lane_is_running(lane);
}

static inline void tt_lane_leave(struct tt_lane *lane, unsigned int cpu)
{
	/* Pairs with the exchange in lane_advance(): the source stops before the sink does. */
	smp_mb__before_atomic();
	cpumask_clear_cpu(cpu, lane->tracing);
}

#endif
