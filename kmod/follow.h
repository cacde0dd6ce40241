/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks are targets, and the probes that see them switch, fork and exec. */
#ifndef TT_FOLLOW_H
#define TT_FOLLOW_H

#include "swap.h"

struct tt_follow {
	struct tt_swap *swap;
	struct tt_switches *switches;
	/* A bit for each process ID, so that a probe neither searches nor allocates. */
	unsigned long *traced;
	unsigned long *waiting; /* for their next exec */
	bool active;
};

int tt_follow_start(struct tt_follow *follow, struct tt_swap *swap, struct tt_switches *switches,
		    pid_t pid, bool on_exec, struct tt_error *err);
/* Stops every source and probe. Returns a time after all trace, and before any unfenced exec. */
u64 tt_follow_stop(struct tt_follow *follow);

#endif
