/* SPDX-License-Identifier: GPL-2.0 */
/* Puts samples in a session's ring, from any CPU and any context. */
#ifndef TT_COUNTERS_SAMPLES_H
#define TT_COUNTERS_SAMPLES_H

#include <linux/irq_work.h>
#include <linux/spinlock.h>
#include <linux/tracetool_pmc.h>

struct tt_ring;

struct tt_samples {
	struct tt_ring *ring;
	arch_spinlock_t lock; /* not a raw_spinlock_t, which lockdep forbids in an NMI */
	size_t unannounced;   /* bytes since the last wake-up */
	atomic64_t lost;      /* since the last sample that was written */
	struct irq_work wake;
};

void tt_samples_init(struct tt_samples *samples, struct tt_ring *ring);
/* Call this once no more samples can arrive. */
void tt_samples_destroy(struct tt_samples *samples);
/* Fills in the time, CPU and lost count, and writes the sample. Returns false if it is dropped. */
bool tt_samples_put(struct tt_samples *samples, struct tracetool_sample *sample);

#endif
