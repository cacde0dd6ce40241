// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>

#include "clock.h"
#include "lossless.h"

/* The rest is for the open segment, and for one that was under way when the gate closed. */
#define HOLD_BELOW_PERCENT 50
/* Longer than any swap period. Threads that could not be held may never let the sinks empty. */
#define SWAP_WAIT_NS (100 * NSEC_PER_MSEC)

static bool lossless_is_behind(const struct tt_lossless *lossless)
{
	return tt_store_room(lossless->drain->store) < HOLD_BELOW_PERCENT ||
	       tt_switches_room(lossless->drain->switches) < HOLD_BELOW_PERCENT;
}

/* The switch probe catches the targets that are not running. This is for those that are. */
static void lossless_alarm(struct irq_work *work)
{
	struct tt_lossless *lossless = container_of(work, struct tt_lossless, alarm);
	call_single_data_t *own = this_cpu_ptr(lossless->signals);
	unsigned int cpu;

	raw_spin_lock(&lossless->signal_lock);
	for_each_online_cpu(cpu) {
		/* It is refused only if the last one has yet to be handled, which will do. */
		if (cpu != smp_processor_id())
			smp_call_function_single_async(cpu, per_cpu_ptr(lossless->signals, cpu));
	}
	raw_spin_unlock(&lossless->signal_lock);
	own->func(own->info);
	/* The drain opens the gate, and may have caught up just before it closed. */
	tt_drain_kick(lossless->drain);
}

void tt_lossless_filled(struct tt_lossless *lossless)
{
	if (lossless->gate && lossless_is_behind(lossless) && tt_gate_close(lossless->gate))
		irq_work_queue(&lossless->alarm);
}

/* No segment is to span a hold, or its trace could not be timed. The swap timer ends the last. */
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
	if (tt_gate_is_closed(lossless->gate) && !lossless_is_behind(lossless)) {
		if (lossless_awaits_swap(lossless, sinks_are_empty))
			return false;
		lossless->swap_deadline = 0;
		tt_gate_open(lossless->gate);
	}
	if (tt_gate_take_hold(lossless->gate, &hold))
		tt_ring_put(ring, TRACETOOL_RECORD_HOLD, &hold);
	return true;
}

void tt_lossless_give_up(struct tt_lossless *lossless)
{
	if (lossless->gate)
		tt_gate_open_for_good(lossless->gate);
}

int tt_lossless_init(struct tt_lossless *lossless, struct tt_drain *drain, smp_call_func_t review,
		     void *context)
{
	unsigned int cpu;

	lossless->drain = drain;
	lossless->alarm = IRQ_WORK_INIT_HARD(lossless_alarm);
	raw_spin_lock_init(&lossless->signal_lock);
	lossless->signals = alloc_percpu(call_single_data_t);
	if (!lossless->signals)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		INIT_CSD(per_cpu_ptr(lossless->signals, cpu), review, context);
	lossless->gate = tt_gate_create(review, context);
	if (!lossless->gate) {
		free_percpu(lossless->signals);
		return -ENOMEM;
	}
	return 0;
}

void tt_lossless_settle(struct tt_lossless *lossless)
{
	if (!lossless->gate)
		return;
	irq_work_sync(&lossless->alarm);
	/* A signal in flight is handled with this call, in an interrupt that RCU waits for. */
	kick_all_cpus_sync();
	synchronize_rcu();
}

void tt_lossless_destroy(struct tt_lossless *lossless)
{
	if (!lossless->gate)
		return;
	tt_gate_destroy(lossless->gate);
	free_percpu(lossless->signals);
}
