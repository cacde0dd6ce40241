/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's source, and an account of the times when a target ran without it. */
#ifndef TT_UNIT_H
#define TT_UNIT_H

#include <linux/sched.h>

#include "gaps.h"
#include "hardware.h"

/* Used only on its own CPU, with interrupts off. What a context switch calls is inline. */
struct tt_unit {
	const struct tt_trace_options *options;
	struct tt_gaps *gaps;
	struct tt_source *source; /* NULL unless it is claimed */
	bool programmed;	  /* it is claimed, and cannot have lost its registers */
	bool running;

	const struct tt_range *ranges; /* the target's, if there are any */
	struct tt_range ranges_set[TT_RANGES_MAX];

	u32 hole; /* the reason for the gap that may be opening, or zero */
	u64 hole_since;
	unsigned long hole_pc;
};

int tt_unit_claim(struct tt_unit *unit, struct tt_source *source, struct tracetool_source *record,
		  struct tt_error *err);
void tt_unit_release(struct tt_unit *unit);
void tt_unit_suspend(struct tt_unit *unit);
bool tt_unit_ranges_differ(const struct tt_unit *unit);
/* A gap for @reason begins now, and lasts until the next switch or swap on this CPU. */
void tt_unit_open_hole(struct tt_unit *unit, u32 reason);
/* @task is about to run with the source stopped, and is to be interrupted before user space. */
void tt_unit_defer(struct tt_unit *unit, struct task_struct *task);

/* The rare halves of the functions below. */
bool tt_unit_reprogram(struct tt_unit *unit);
void tt_unit_update_ranges(struct tt_unit *unit);
void tt_unit_give_up(struct tt_unit *unit);
void tt_unit_close_hole(struct tt_unit *unit);

/* Closes any hole, with a gap unless nothing that is traced can have run in it. */
static inline void tt_unit_settle(struct tt_unit *unit)
{
	if (unlikely(unit->hole))
		tt_unit_close_hole(unit);
}

static inline void tt_unit_set_thread(struct tt_unit *unit, const struct task_struct *task)
{
	if (likely(unit->source))
		unit->source->ops->set_thread(unit->source, task->pid);
}

/* Returns whether it can be started. If not, a hole opens. */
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
		tt_unit_close_hole(unit);
	}
}

#endif
