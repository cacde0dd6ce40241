/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's source, and an account of the times when a target ran without it. */
#ifndef TT_UNIT_H
#define TT_UNIT_H

#include "gaps.h"
#include "hardware.h"

/* Used only on its own CPU, with interrupts off. */
struct tt_unit {
	const struct tt_trace_options *options;
	struct tt_gaps *gaps;
	struct tt_source *source; /* NULL unless it is claimed */
	bool stale;		  /* it may have lost its registers */
	bool running;

	u32 hole; /* the reason for the gap that may be opening, or zero */
	u64 hole_since;
	unsigned long hole_pc;
};

int tt_unit_claim(struct tt_unit *unit, struct tt_source *source, struct tracetool_source *record,
		  struct tt_error *err);
void tt_unit_release(struct tt_unit *unit);
void tt_unit_set_thread(struct tt_unit *unit, const struct task_struct *task);
/* If it cannot, a hole opens. */
void tt_unit_start(struct tt_unit *unit);
void tt_unit_stop(struct tt_unit *unit);
/* @task is about to run with the source stopped, and is to be interrupted before user space. */
void tt_unit_defer(struct tt_unit *unit, struct task_struct *task);
/* Closes the hole, with a gap unless the current task has stayed in the kernel. */
void tt_unit_settle(struct tt_unit *unit);

#endif
