/* SPDX-License-Identifier: GPL-2.0 */
/* The ring's only writer: it moves segments and all else there as the reader makes room. */
#ifndef TT_DRAIN_H
#define TT_DRAIN_H

#include <linux/workqueue.h>

#include "ring.h"
#include "store.h"
#include "switches.h"

struct tt_drain {
	struct tt_ring *ring;
	struct tt_store *store;
	struct tt_switches *switches;
	struct workqueue_struct *queue;
	struct delayed_work work;
	/* Set these before it opens. */
	/* As far as the ring has room. It may write too, and returns false to be called again. */
	bool (*on_drained)(struct tt_drain *drain);
	u16 piece_flags;

	struct tt_announcement *sources; /* by CPU */
	u32 copied;			 /* of the oldest segment */
	u64 clock_due;
	bool blocked;
	bool open;
	bool finished;
	struct tracetool_end end;
};

int tt_drain_init(struct tt_drain *drain, struct tt_ring *ring, struct tt_store *store,
		  struct tt_switches *switches);
void tt_drain_destroy(struct tt_drain *drain);
/* Before the source's first trace. Only a CPU's first announcement counts. */
void tt_drain_announce(struct tt_drain *drain, const struct tracetool_source *source);
/* Nothing reaches the ring before this, so that a failed start leaves it empty. */
void tt_drain_open(struct tt_drain *drain);
/* From any context, but not under the run-queue lock. */
void tt_drain_kick(struct tt_drain *drain);
/* The reader may have made room. */
void tt_drain_retry(struct tt_drain *drain);
/* Nothing more will be queued. */
void tt_drain_finish(struct tt_drain *drain, const struct tracetool_end *end);

#endif
