/* SPDX-License-Identifier: GPL-2.0 */
/* Holds the targets while the reader is behind. If it is all zeros, it never does. */
#ifndef TT_LOSSLESS_H
#define TT_LOSSLESS_H

#include <linux/irq_work.h>
#include <linux/smp.h>

#include "drain.h"
#include "gate.h"

struct tt_lossless {
	struct tt_gate *gate;
	struct tt_drain *drain;
	struct irq_work alarm;
	raw_spinlock_t signal_lock;
	call_single_data_t __percpu *signals;
	u64 swap_deadline; /* the drain's; zero unless the gate waits only for a swap */
};

/*
 * @review is called with interrupts off, on a CPU whose current task may have to be caught or has
 * just been let go.
 */
int tt_lossless_init(struct tt_lossless *lossless, struct tt_drain *drain, smp_call_func_t review,
		     void *context);
/* Once the backlog cannot grow: after this, the drain is not kicked again. */
void tt_lossless_settle(struct tt_lossless *lossless);
/* Once it has settled, and the drain has stopped. */
void tt_lossless_destroy(struct tt_lossless *lossless);

/* The backlog has grown. From any context. */
void tt_lossless_filled(struct tt_lossless *lossless);
/* From the drain: the backlog may have shrunk. Returns false if it must be called again soon. */
bool tt_lossless_drained(struct tt_lossless *lossless, bool sinks_are_empty);
/* Lets the targets go, and holds them no more. */
void tt_lossless_give_up(struct tt_lossless *lossless);

/* As tt_gate_catch(). */
static inline bool tt_lossless_holds(struct tt_lossless *lossless, struct task_struct *task)
{
	return lossless->gate && tt_gate_catch(lossless->gate, task);
}

#endif
