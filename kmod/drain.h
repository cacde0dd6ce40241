/* SPDX-License-Identifier: GPL-2.0 */
/* The work item that copies segments and other records to the ring. It is the only writer. */
#ifndef TT_DRAIN_H
#define TT_DRAIN_H

#include <linux/workqueue.h>

#include "code/kernel.h"
#include "code/log.h"
#include "ring.h"
#include "store.h"
#include "switches.h"

struct tt_drain {
	struct tt_ring *ring;
	struct tt_store *store;
	struct tt_switches *switches;
	struct tt_code_log code;
	struct workqueue_struct *queue;
	struct delayed_work work;
	/* Set these three before tt_drain_open(). */
	/* Called after each pass. It may write to the ring, and returns false for a retry. */
	bool (*on_drained)(struct tt_drain *drain);
	u16 piece_flags;
	struct tt_kernel_code *kernel_code; /* or NULL */

	struct tt_announcement *sources; /* by CPU */
	u32 copied;			 /* bytes of the oldest segment */
	u64 clock_due;
	bool blocked;
	bool open;
	bool finished;
	struct tracetool_end end;
};

int tt_drain_init(struct tt_drain *drain, struct tt_ring *ring, struct tt_store *store,
		  struct tt_switches *switches);
void tt_drain_destroy(struct tt_drain *drain);
/* Queues a SOURCE record, before that source's first trace. Repeats for a CPU are ignored. */
void tt_drain_announce(struct tt_drain *drain, const struct tracetool_source *source);
/* Nothing reaches the ring before this, so that a failed start leaves it empty. */
void tt_drain_open(struct tt_drain *drain);
/* Schedules a pass. Safe in any context, except under the run-queue lock. */
void tt_drain_kick(struct tt_drain *drain);
/* Schedules a pass only if a segment is waiting, or other records have piled up. */
void tt_drain_nudge(struct tt_drain *drain);
/* Retries a blocked pass at once, because the reader may have made room. */
void tt_drain_retry(struct tt_drain *drain);
/* Writes @end after all that is queued. Nothing more may be queued. */
void tt_drain_finish(struct tt_drain *drain, const struct tracetool_end *end);

#endif
