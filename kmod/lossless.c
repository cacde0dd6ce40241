// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>

#include "clock.h"
#include "lossless.h"

/* Hold the targets when less than this is free, which leaves room for the trace in flight. */
#define HOLD_BELOW_PERCENT 50
/* Longer than any swap period. A limit is needed, as unheld threads may keep the sinks busy. */
#define SWAP_WAIT_NS (100 * NSEC_PER_MSEC)

static bool lossless_is_behind(const struct tt_lossless *lossless)
{
	return tt_store_room(lossless->drain->store) < HOLD_BELOW_PERCENT ||
	       tt_switches_room(lossless->drain->switches) < HOLD_BELOW_PERCENT;
}

/* Interrupts every CPU to catch the running targets. The sched_switch probe catches the rest. */
static void lossless_send_ipis(struct irq_work *work)
{
	struct tt_lossless *lossless = container_of(work, struct tt_lossless, ipi_work);
	call_single_data_t *own = this_cpu_ptr(lossless->csds);
	unsigned int cpu;

	raw_spin_lock(&lossless->ipi_lock);
	for_each_online_cpu(cpu) {
		/* This only fails if the previous IPI is still pending, which is as good. */
		if (cpu != smp_processor_id())
			smp_call_function_single_async(cpu, per_cpu_ptr(lossless->csds, cpu));
	}
	raw_spin_unlock(&lossless->ipi_lock);
	own->func(own->info);
	/* The drain opens the gate, and may have caught up just before it closed. */
	tt_drain_kick(lossless->drain);
}

void tt_lossless_filled(struct tt_lossless *lossless)
{
	if (lossless->gate && lossless_is_behind(lossless) && tt_gate_close(lossless->gate))
		irq_work_queue(&lossless->ipi_work);
}

/*
 * Keeps the gate closed until the timer has ended the open segments, because the trace of a segment
 * that spans a hold cannot be timed.
 */
static bool lossless_awaits_swap(struct tt_lossless *lossless, bool sinks_are_empty)
{
	if (!lossless->swap_deadline)
		lossless->swap_deadline = tt_now() + SWAP_WAIT_NS;
	return !sinks_are_empty && tt_now() < lossless->swap_deadline;
}

bool tt_lossless_drained(struct tt_lossless *lossless, bool sinks_are_empty)
{
	struct tt_ring *ring;
	struct tracetool_hold hold;

	if (!lossless->gate)
		return true;
	ring = lossless->drain->ring;
	if (tt_ring_room(ring) < sizeof(hold))
		return false;
	if (lossless_is_behind(lossless)) {
		lossless->swap_deadline = 0;
	} else if (tt_gate_is_closed(lossless->gate)) {
		if (lossless_awaits_swap(lossless, sinks_are_empty))
			return false;
		lossless->swap_deadline = 0;
		tt_gate_open(lossless->gate);
	}
	if (tt_gate_take_hold(lossless->gate, &hold))
		tt_ring_put(ring, TRACETOOL_RECORD_HOLD, &hold);
	return true;
}

void tt_lossless_disable(struct tt_lossless *lossless)
{
	if (lossless->gate)
		tt_gate_disable(lossless->gate);
}

int tt_lossless_init(struct tt_lossless *lossless, struct tt_drain *drain, smp_call_func_t recheck,
		     void *context)
{
	unsigned int cpu;

	lossless->drain = drain;
	lossless->ipi_work = IRQ_WORK_INIT_HARD(lossless_send_ipis);
	raw_spin_lock_init(&lossless->ipi_lock);
	lossless->csds = alloc_percpu(call_single_data_t);
	if (!lossless->csds)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		INIT_CSD(per_cpu_ptr(lossless->csds, cpu), recheck, context);
	lossless->gate = tt_gate_create(recheck, context);
	if (!lossless->gate) {
		free_percpu(lossless->csds);
		return -ENOMEM;
	}
	return 0;
}

void tt_lossless_sync(struct tt_lossless *lossless)
{
	if (!lossless->gate)
		return;
	irq_work_sync(&lossless->ipi_work);
	/* Flush the pending IPIs. Their handlers have interrupts off, so RCU waits for them. */
	kick_all_cpus_sync();
	synchronize_rcu();
}

void tt_lossless_destroy(struct tt_lossless *lossless)
{
	if (!lossless->gate)
		return;
	tt_gate_destroy(lossless->gate);
	free_percpu(lossless->csds);
}
