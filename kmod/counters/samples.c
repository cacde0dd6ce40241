// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>

#include "clock.h"
#include "ring.h"
#include "samples.h"

/* Waking the reader for each sample would cost more than taking it. */
#define WAKES_PER_RING 4

/* Set while this CPU holds or waits for a samples lock. An NMI then drops its sample. */
static DEFINE_PER_CPU(unsigned int, writing);

static void samples_wake(struct irq_work *work)
{
	tt_ring_wake(container_of(work, struct tt_samples, wake)->ring);
}

void tt_samples_init(struct tt_samples *samples, struct tt_ring *ring)
{
	*samples = (struct tt_samples){ .ring = ring, .lock = __ARCH_SPIN_LOCK_UNLOCKED };
	init_irq_work(&samples->wake, samples_wake);
}

void tt_samples_destroy(struct tt_samples *samples)
{
	irq_work_sync(&samples->wake);
}

static bool samples_append(struct tt_samples *samples, struct tracetool_sample *sample)
{
	sample->time = tt_now();
	sample->cpu = smp_processor_id();
	sample->lost = atomic64_read(&samples->lost);
	if (!tt_ring_append(samples->ring, TRACETOOL_RECORD_SAMPLE, sample, sizeof(*sample), "", 0))
		return false;
	atomic64_sub(sample->lost, &samples->lost);

	samples->unannounced += sizeof(*sample);
	if (samples->unannounced >= samples->ring->size / WAKES_PER_RING) {
		samples->unannounced = 0;
		irq_work_queue(&samples->wake);
	}
	return true;
}

bool tt_samples_put(struct tt_samples *samples, struct tracetool_sample *sample)
{
	bool written = false;
	unsigned int nested;
	unsigned long flags;

	local_irq_save(flags);
	nested = this_cpu_xchg(writing, 1);
	if (!nested) {
		arch_spin_lock(&samples->lock);
		written = samples_append(samples, sample);
		arch_spin_unlock(&samples->lock);
	}
	this_cpu_write(writing, nested);
	local_irq_restore(flags);

	if (!written)
		atomic64_inc(&samples->lost);
	return written;
}
