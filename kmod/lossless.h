/* SPDX-License-Identifier: GPL-2.0 */
/* Lossless mode: holds the targets while the reader is behind. A zeroed structure is inactive. */
#ifndef TT_LOSSLESS_H
#define TT_LOSSLESS_H

#include <linux/irq_work.h>
#include <linux/smp.h>

#include "drain.h"
#include "gate.h"

struct tt_lossless {
	struct tt_gate *gate;
	struct tt_drain *drain;
	struct irq_work ipi_work;
	raw_spinlock_t ipi_lock;
	call_single_data_t __percpu *csds;
	u64 swap_deadline; /* when the drain stops waiting for a swap; zero if it has not begun */
};

/*
 * @recheck is called with interrupts off, on a CPU whose current task may have to be caught or has
 * just been let go.
 */
int tt_lossless_init(struct tt_lossless *lossless, struct tt_drain *drain, smp_call_func_t recheck,
		     void *context);
/* Call this once the backlog cannot grow. After it, the drain is not kicked again. */
void tt_lossless_sync(struct tt_lossless *lossless);
/* Call this after tt_lossless_sync(), once the drain has stopped. */
void tt_lossless_destroy(struct tt_lossless *lossless);

/* Call this when the backlog has grown. Safe in any context. */
void tt_lossless_filled(struct tt_lossless *lossless);
/* The drain calls this after each pass. Returns false if it must be called again soon. */
bool tt_lossless_drained(struct tt_lossless *lossless, bool sinks_are_empty);
/* Releases the targets, and never holds them again. */
void tt_lossless_disable(struct tt_lossless *lossless);

/* As tt_gate_catch(). */
static inline bool tt_lossless_holds(struct tt_lossless *lossless, struct task_struct *task)
{
	return lossless->gate && tt_gate_catch(lossless->gate, task);
}

#endif
