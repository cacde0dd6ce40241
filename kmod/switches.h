/* SPDX-License-Identifier: GPL-2.0 */
/* A log of which target each CPU runs, written by the scheduler's probe without a lock. */
#ifndef TT_SWITCHES_H
#define TT_SWITCHES_H

#include "gaps.h"
#include "ring.h"

struct tt_switches {
	struct tt_switch_log *logs; /* by CPU; NULL if switches are not wanted */
	struct tt_gaps *gaps;
};

int tt_switches_init(struct tt_switches *switches, struct tt_gaps *gaps);
void tt_switches_destroy(struct tt_switches *switches);
/* Needs @logs, and interrupts off. @target is NULL when this CPU switches to a non-target. */
void tt_switches_log(struct tt_switches *switches, const struct task_struct *target);
/* Returns the free percentage of the fullest log. */
unsigned int tt_switches_room(const struct tt_switches *switches);
/* Moves what has been logged so far to the ring. Returns false if that is full. */
bool tt_switches_drain(struct tt_switches *switches, struct tt_ring *ring);

#endif
