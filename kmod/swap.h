/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs each CPU's source while a target is on that CPU, and performs swaps. A swap stops a sink's
 * sources, ends the current segment of trace, and restarts the sink on fresh memory.
 */
#ifndef TT_SWAP_H
#define TT_SWAP_H

#include "drain.h"
#include "lane.h"

struct tt_swap {
	struct tt_store *store;
	struct tt_drain *drain;
	struct work_struct *on_failure; /* scheduled when a sink fails to stop */
	/* Optional. Called after each swap, with interrupts off, never under the run-queue lock. */
	void (*on_swap)(struct tt_swap *swap);
	struct tt_swap_cpu __percpu *cpus;
	struct tt_lane *lanes; /* one for each sink */

	atomic64_t count;
	atomic64_t abandoned;
};

int tt_swap_init(struct tt_swap *swap, struct tt_store *store, struct tt_drain *drain,
		 const struct tt_trace_options *options, struct work_struct *on_failure);
void tt_swap_destroy(struct tt_swap *swap);
/* Call this before any CPU has a target. */
void tt_swap_start(struct tt_swap *swap);

/* These act on the calling CPU, and need interrupts off. */
struct tt_unit *tt_swap_unit(struct tt_swap *swap);
bool tt_swap_has_target(struct tt_swap *swap);
/*
 * Switches this CPU to @target, or to no target if NULL. Safe under the run-queue lock. @ranges has
 * options->range_count entries, and is read again each time that the source starts.
 */
void tt_swap_switch(struct tt_swap *swap, struct task_struct *target,
		    const struct tt_range *ranges);
/* Stops the source of a target that runs a virtual machine, until the next switch to it. */
void tt_swap_enter_guest(struct tt_swap *swap);
/*
 * Stops this CPU's source before it powers down. Also ends the segment if the sink is per-CPU, or
 * if the CPU is going @offline and so its timer will not fire.
 */
void tt_swap_suspend(struct tt_swap *swap, bool offline);
/* Starts it again after an idle state, if the idle task is a target. */
void tt_swap_resume(struct tt_swap *swap);

/*
 * A fence: ends all open segments before it returns, which restarts every running source. After a
 * timeout it marks them as unordered instead. Safe in any context that holds no run-queue lock.
 */
void tt_swap_fence(struct tt_swap *swap);
/* Whether all trace so far is in segments that have ended. */
bool tt_swap_sinks_are_empty(struct tt_swap *swap);
/* Call this once @cpu will run no more targets. */
void tt_swap_cancel_timer(struct tt_swap *swap, unsigned int cpu);
/* Waits for swaps in progress and stops the sinks. No CPU may have a target or fence any more. */
void tt_swap_finish(struct tt_swap *swap, u64 time_end);

#endif
