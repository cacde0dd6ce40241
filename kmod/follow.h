/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks are targets, and the probes that see them switch, fork, map code, exec and exit. */
#ifndef TT_FOLLOW_H
#define TT_FOLLOW_H

#include <linux/kprobes.h>

#include "code/watch.h"
#include "filters.h"
#include "lossless.h"
#include "swap.h"

struct tt_follow {
	/* Set these before the start. */
	const struct tt_request *request;
	struct tt_swap *swap;
	struct tt_switches *switches;
	struct tt_lossless *lossless;

	/* A bit for each process ID, so that a probe neither searches nor allocates. */
	unsigned long *traced;
	unsigned long *waiting; /* traced from their next exec */
	bool active;
	bool sees_mappings;
	struct kprobe mapping_probe;
	struct tt_filters filters;
	struct tt_code_watch *code; /* NULL without TRACETOOL_TRACE_CODE */
};

/* Attaches the probes. No source runs until tt_follow_start(). */
int tt_follow_prepare(struct tt_follow *follow, struct tt_error *err);
void tt_follow_start(struct tt_follow *follow);
/*
 * Stops every source and probe. Returns a time that is after all trace, and before any exec that no
 * longer ended a segment.
 */
u64 tt_follow_stop(struct tt_follow *follow);
/* Decides again whether this CPU traces its current task. Harmless after tt_follow_stop(). */
void tt_follow_recheck(void *follow);

#endif
