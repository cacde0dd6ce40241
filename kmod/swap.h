/* SPDX-License-Identifier: GPL-2.0 */
/* Runs each CPU's source while it has a target, and stops them all to end a segment. */
#ifndef TT_SWAP_H
#define TT_SWAP_H

#include <linux/cpumask.h>

#include "drain.h"
#include "pace.h"

struct tt_swap {
	struct tt_store *store;
	struct tt_drain *drain;
	struct work_struct *on_failure; /* scheduled when the sink will not go on */
	struct tt_swap_cpu __percpu *cpus;
	struct tt_pace pace;

	atomic_t state;
	u64 began;	       /* the latest swap */
	cpumask_var_t tracing; /* the CPUs whose sources run, or are about to */
	bool dirty;	       /* a source has run in the open segment */
	atomic_t unordered;    /* an exec lies within the open segment */
	u64 count;
	atomic64_t abandoned;
};

int tt_swap_init(struct tt_swap *swap, struct tt_store *store, struct tt_drain *drain,
		 const struct tt_trace_options *options, struct work_struct *on_failure);
void tt_swap_destroy(struct tt_swap *swap);

/* These act on the calling CPU, and need interrupts off. */
struct tt_unit *tt_swap_unit(struct tt_swap *swap);
bool tt_swap_has_target(struct tt_swap *swap);
/* The CPU goes on with @target; or with no target, if NULL. Safe under the run-queue lock. */
void tt_swap_switch(struct tt_swap *swap, struct task_struct *target);

/* Ends the open segment before it returns, or marks it as unordered. Needs preemption off. */
void tt_swap_fence(struct tt_swap *swap);
/* Once @cpu will have no more targets. */
void tt_swap_cancel_timer(struct tt_swap *swap, unsigned int cpu);
/* Once no CPU will have a target, and none can fence: waits for the rest, and stops the sink. */
void tt_swap_finish(struct tt_swap *swap, u64 time_end);

#endif
