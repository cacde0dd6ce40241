/* SPDX-License-Identifier: GPL-2.0 */
/* Runs each CPU's source while it has a target, and stops it to end a segment. */
#ifndef TT_SWAP_H
#define TT_SWAP_H

#include "drain.h"
#include "lane.h"

struct tt_swap {
	struct tt_store *store;
	struct tt_drain *drain;
	struct work_struct *on_failure; /* scheduled when a sink will not go on */
	/* Optional. After each segment, with interrupts off, never under the run-queue lock. */
	void (*on_turn)(struct tt_swap *swap);
	struct tt_swap_cpu __percpu *cpus;
	struct tt_lane *lanes; /* one for each sink */

	atomic64_t count;
	atomic64_t abandoned;
};

int tt_swap_init(struct tt_swap *swap, struct tt_store *store, struct tt_drain *drain,
		 const struct tt_trace_options *options, struct work_struct *on_failure);
void tt_swap_destroy(struct tt_swap *swap);
/* Before any CPU has a target. */
void tt_swap_start(struct tt_swap *swap);

/* These act on the calling CPU, and need interrupts off. */
struct tt_unit *tt_swap_unit(struct tt_swap *swap);
bool tt_swap_has_target(struct tt_swap *swap);
/*
 * The CPU goes on with @target; or with no target, if NULL. Safe under the run-queue lock. @ranges
 * has as many as the options say, and is read again at each start of the source.
 */
void tt_swap_switch(struct tt_swap *swap, struct task_struct *target,
		    const struct tt_range *ranges);
/* Stops the source of a target that runs a virtual machine, until the next switch to it. */
void tt_swap_enter_guest(struct tt_swap *swap);
/* Leaves no trace in hardware that shares the CPU's power, or for the CPU's timer if @offline. */
void tt_swap_suspend(struct tt_swap *swap, bool offline);

/*
 * Ends the open segments, and so restarts every running source, before it returns; or marks them
 * as unordered. From any context that holds no run-queue lock.
 */
void tt_swap_fence(struct tt_swap *swap);
/* Whether all trace so far is in segments that have ended. */
bool tt_swap_sinks_are_empty(struct tt_swap *swap);
/* Once @cpu will have no more targets. */
void tt_swap_cancel_timer(struct tt_swap *swap, unsigned int cpu);
/* Once no CPU will have a target, and none can fence: waits for the rest, and stops the sinks. */
void tt_swap_finish(struct tt_swap *swap, u64 time_end);

#endif
