/* SPDX-License-Identifier: GPL-2.0 */
/* The state of one CPU's trace unit, and the gaps when a target ran while it was stopped. */
#ifndef TT_UNIT_H
#define TT_UNIT_H

#include <linux/sched.h>

#include "gaps.h"
#include "hardware.h"

/* Used only on its own CPU, with interrupts off. The context switch's fast path is inline. */
struct tt_unit {
	const struct tt_trace_options *options;
	struct tt_gaps *gaps;
	struct tt_source *source; /* NULL unless it is claimed */
	bool programmed;	  /* it is claimed, and cannot have lost its registers */
	bool running;

	const struct tt_range *ranges; /* the target's, if there are any */
	struct tt_range ranges_set[TT_RANGES_MAX];

	u32 gap_reason; /* the reason for a gap that has begun, or zero */
	u64 gap_start;
	unsigned long gap_pc;
};

int tt_unit_claim(struct tt_unit *unit, struct tt_source *source, struct tracetool_source *record,
		  struct tt_error *err);
void tt_unit_release(struct tt_unit *unit);
void tt_unit_suspend(struct tt_unit *unit);
bool tt_unit_ranges_differ(const struct tt_unit *unit);
/* A gap for @reason begins now, and lasts until the next switch or swap on this CPU. */
void tt_unit_begin_gap(struct tt_unit *unit, u32 reason);
/* Notes that @task is switched in with the source stopped, until a self-IPI starts it. */
void tt_unit_defer(struct tt_unit *unit, struct task_struct *task);
/*
 * Ends any gap as the CPU joins a swap. A deferred task that is still on its way out of the
 * scheduler has only a SWAP gap, which promises that the trace goes on in that task.
 */
void tt_unit_catch_up(struct tt_unit *unit);

/* The slow paths of the inline functions below. */
bool tt_unit_reprogram(struct tt_unit *unit);
void tt_unit_update_ranges(struct tt_unit *unit);
void tt_unit_give_up(struct tt_unit *unit);
void tt_unit_end_gap(struct tt_unit *unit);

/* Ends any gap that has begun, and reports it unless no traced code can have run during it. */
static inline void tt_unit_flush_gap(struct tt_unit *unit)
{
	if (unlikely(unit->gap_reason))
		tt_unit_end_gap(unit);
}

static inline void tt_unit_set_thread(struct tt_unit *unit, const struct task_struct *task)
{
	if (likely(unit->source))
		unit->source->ops->set_thread(unit->source, task->pid);
}

/* Returns whether the source can be started. If not, a gap begins. */
static inline bool tt_unit_prepare(struct tt_unit *unit)
{
	return likely(unit->programmed) || tt_unit_reprogram(unit);
}

static inline void tt_unit_start(struct tt_unit *unit)
{
	if (unit->ranges && tt_unit_ranges_differ(unit))
		tt_unit_update_ranges(unit);
	if (unlikely(unit->source->ops->start(unit->source)))
		tt_unit_give_up(unit);
	else
		unit->running = true;
}

static inline void tt_unit_stop(struct tt_unit *unit)
{
	unit->running = false;
	if (unlikely(unit->source->ops->stop(unit->source))) {
		/* The end of its trace may be stuck inside it. */
		tt_unit_give_up(unit);
		tt_unit_end_gap(unit);
	}
}

#endif
