// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's part in a swap. A CPU with a target must not return to user space until its source
 * runs again, or the target would run untraced with no gap reported. So it spins in an interrupt.
 */
#include <linux/cpu.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "clock.h"
#include "compat.h"
#include "swap.h"
#include "unit.h"

#define FENCE_TIMEOUT_NS NSEC_PER_SEC

struct tt_swap_cpu {
	struct tt_swap *swap;
	struct tt_lane *lane;
	unsigned int id;
	struct tt_unit unit;
	bool has_target;
	bool timer_armed;
	atomic_t ipi_pending; /* @csd is in flight */
	call_single_data_t csd;
	struct irq_work join;
	/* Per CPU, because a CPU that generates trace is awake to end the segment. */
	struct hrtimer timer;
};

static bool swap_is_per_cpu(const struct tt_swap *swap)
{
	return swap->store->sink->per_cpu;
}

static __always_inline void cpu_stop(struct tt_swap_cpu *cpu)
{
	if (!cpu->unit.running)
		return;
	tt_unit_stop(&cpu->unit);
	tt_lane_leave(cpu->lane, cpu->id);
}

static void cpu_arm_timer(struct tt_swap_cpu *cpu)
{
	cpu->timer_armed = true;
	hrtimer_start(&cpu->timer, tt_pace_delay(&cpu->lane->pace), HRTIMER_MODE_REL_PINNED_HARD);
}

/* Returns false if a swap is under way. */
static __always_inline bool cpu_try_start(struct tt_swap_cpu *cpu)
{
	struct tt_lane *lane = cpu->lane;
	bool allowed = tt_lane_enter(lane, cpu->id);

	if (allowed && tt_unit_prepare(&cpu->unit)) {
		if (!READ_ONCE(lane->dirty))
			tt_lane_mark_dirty(lane);
		if (!cpu->timer_armed)
			cpu_arm_timer(cpu);
		tt_unit_start(&cpu->unit);
	}
	if (!cpu->unit.running)
		tt_lane_leave(lane, cpu->id);
	return allowed;
}

/* Returns whether this CPU performed the swap, and so has to see that the drain runs. */
static bool cpu_wait(struct tt_swap_cpu *cpu)
{
	enum tt_lane_outcome outcome = tt_lane_wait(cpu->lane);
	struct tt_swap *swap = cpu->swap;

	if (outcome == TT_LANE_ABANDONED)
		atomic64_inc(&swap->abandoned);
	if (outcome != TT_LANE_SWAPPED)
		return false;
	atomic64_inc(&swap->count);
	if (tt_cursor_has_failed(&cpu->lane->cursor))
		schedule_work(swap->on_failure);
	if (swap->on_swap)
		swap->on_swap(swap);
	return true;
}

/*
 * Takes part in any swap, and returns with the source running if there is a target.
 *
 * The name is ABI. Kernel trace that stops inside a call of this function starts again inside the
 * same call, so a decoder can keep the stack of its callers across the hole.
 */
static noinline void tracetool_swap(struct tt_swap_cpu *cpu)
{
	u64 since;

	if (cpu->unit.running && tt_lane_is_running(cpu->lane))
		return;
	tt_unit_catch_up(&cpu->unit);
	since = tt_now();
	cpu_stop(cpu);
	do {
		if (cpu_wait(cpu))
			tt_drain_kick(cpu->swap->drain);
	} while (cpu->has_target && !cpu_try_start(cpu));
	/* When the kernel is traced, this code is itself missing from the trace. */
	if (cpu->has_target && cpu->unit.options->kernel)
		tt_gaps_add_here(cpu->unit.gaps, TRACETOOL_GAP_SWAP, current->tgid, since);
}

static void cpu_send_ipi(struct tt_swap_cpu *cpu)
{
	if (!atomic_xchg(&cpu->ipi_pending, 1) &&
	    smp_call_function_single_async(cpu->id, &cpu->csd))
		atomic_set(&cpu->ipi_pending, 0);
}

static void cpu_begin(struct tt_swap_cpu *cpu)
{
	unsigned int other;

	if (!tt_lane_begin(cpu->lane))
		return;
	for_each_cpu(other, cpu->lane->tracing) {
		if (other != cpu->id)
			cpu_send_ipi(per_cpu_ptr(cpu->swap->cpus, other));
	}
}

/* Whoever begins a swap takes part in it, so that one CPU at least is there to end it. */
static void cpu_swap(struct tt_swap_cpu *cpu)
{
	cpu_begin(cpu);
	tracetool_swap(cpu);
}

static void cpu_handle_ipi(void *data)
{
	struct tt_swap_cpu *cpu = data;

	/* Fully ordered: a swap that found the IPI still pending is seen below. */
	atomic_xchg(&cpu->ipi_pending, 0);
	/* With a per-CPU sink, the IPI is a fence's request for this CPU to swap. */
	if (swap_is_per_cpu(cpu->swap) && cpu->lane->dirty)
		cpu_begin(cpu);
	tracetool_swap(cpu);
}

static void cpu_join(struct irq_work *work)
{
	tracetool_swap(container_of(work, struct tt_swap_cpu, join));
}

static void cpu_sink_full(void *data)
{
	struct tt_swap *swap = data;

	cpu_swap(this_cpu_ptr(swap->cpus));
}

/*
 * Each swap is a hole in kernel trace, so put it off while the segment has room. If the kernel has
 * patched itself, end the segment: the reader cannot tell which version ran in it.
 */
static bool cpu_put_off_swap(struct tt_swap_cpu *cpu)
{
	struct tt_lane *lane = cpu->lane;

	/* Leave it to the other CPUs' timers. With no source running, a swap makes no hole. */
	if (!cpu->unit.running)
		return lane->store->segment_goal && !cpumask_empty(lane->tracing);
	if (!tt_store_can_wait(lane->store, &lane->cursor) ||
	    tt_kernel_code_has_changed(cpu->swap->drain->kernel_code))
		return false;
	tt_pace_put_off(&lane->pace, tt_now() - lane->cursor.opened);
	return true;
}

static enum hrtimer_restart cpu_tick(struct hrtimer *timer)
{
	struct tt_swap_cpu *cpu = container_of(timer, struct tt_swap_cpu, timer);
	struct tt_lane *lane = cpu->lane;

	if (READ_ONCE(lane->dirty) && tt_pace_is_due(&lane->pace) && !cpu_put_off_swap(cpu))
		cpu_swap(cpu);
	else if (cpu->unit.options->kernel)
		tt_drain_nudge(cpu->swap->drain);

	/* Without a target, keep the timer only if no other CPU's will end the segment. */
	if (!cpu->has_target && (!READ_ONCE(lane->dirty) || !cpumask_empty(lane->tracing))) {
		cpu->timer_armed = false;
		return HRTIMER_NORESTART;
	}
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), tt_pace_delay(&lane->pace)));
	return HRTIMER_RESTART;
}

struct tt_unit *tt_swap_unit(struct tt_swap *swap)
{
	return &this_cpu_ptr(swap->cpus)->unit;
}

bool tt_swap_has_target(struct tt_swap *swap)
{
	return this_cpu_ptr(swap->cpus)->has_target;
}

void tt_swap_switch(struct tt_swap *swap, struct task_struct *target, const struct tt_range *ranges)
{
	struct tt_swap_cpu *cpu = this_cpu_ptr(swap->cpus);

	tt_unit_flush_gap(&cpu->unit);
	cpu->has_target = target;
	if (!target) {
		cpu_stop(cpu);
		return;
	}
	cpu->unit.ranges = ranges;
	if (ranges && tt_unit_ranges_differ(&cpu->unit))
		cpu_stop(cpu);
	tt_unit_set_thread(&cpu->unit, target);
	if (cpu->unit.running || cpu_try_start(cpu))
		return;
	/*
	 * A CPU that the swap waits for may itself be waiting for our run-queue lock. So spin in
	 * an interrupt, which arrives when the lock has been dropped.
	 */
	tt_unit_defer(&cpu->unit, target);
	irq_work_queue(&cpu->join);
}

void tt_swap_enter_guest(struct tt_swap *swap)
{
	struct tt_unit *unit = tt_swap_unit(swap);

	tt_swap_switch(swap, NULL, NULL);
	/* When the kernel is traced, its guest entry and exit code is missing from the trace. */
	if (unit->options->kernel)
		tt_unit_begin_gap(unit, TRACETOOL_GAP_GUEST);
}

void tt_swap_suspend(struct tt_swap *swap, bool offline)
{
	struct tt_swap_cpu *cpu = this_cpu_ptr(swap->cpus);

	tt_unit_flush_gap(&cpu->unit);
	cpu_stop(cpu);
	if (READ_ONCE(cpu->lane->dirty) && (offline || swap_is_per_cpu(swap))) {
		cpu_begin(cpu);
		/* A traced idle task leaves it to its timer, or the drain would end every sleep. */
		if (cpu_wait(cpu) && (offline || !cpu->has_target))
			tt_drain_kick(swap->drain);
	}
}

void tt_swap_resume(struct tt_swap *swap)
{
	struct tt_swap_cpu *cpu = this_cpu_ptr(swap->cpus);

	if (cpu->has_target)
		tt_swap_switch(swap, current, cpu->unit.ranges);
}

static void swap_here(struct tt_swap *swap)
{
	unsigned long flags;

	local_irq_save(flags);
	cpu_swap(this_cpu_ptr(swap->cpus));
	local_irq_restore(flags);
}

static bool lane_holds_trace_from(struct tt_lane *lane, u64 time)
{
	/* Pairs with the release in lane_swap(). */
	return smp_load_acquire(&lane->dirty) && READ_ONCE(lane->cursor.opened) <= time;
}

bool tt_swap_sinks_are_empty(struct tt_swap *swap)
{
	for (unsigned int sink = 0; sink < swap->store->sink_count; sink++) {
		if (lane_holds_trace_from(&swap->lanes[sink], U64_MAX))
			return false;
	}
	return true;
}

/*
 * Requests a swap of each sink that holds trace from before @time, or if @give_up, marks its
 * segment as unordered. Returns whether there was such a sink.
 */
static bool swap_request(struct tt_swap *swap, u64 time, bool give_up)
{
	bool found = false;

	/* Stay on this CPU, so that its own sink stays the same one. */
	preempt_disable();
	for (unsigned int sink = 0; sink < swap->store->sink_count; sink++) {
		if (!lane_holds_trace_from(&swap->lanes[sink], time))
			continue;
		found = true;
		/* Fully ordered: the mark is there before perf reads the time for its record. */
		if (give_up)
			atomic_xchg(&swap->lanes[sink].cursor.unordered, 1);
		else if (swap_is_per_cpu(swap) && sink != smp_processor_id())
			cpu_send_ipi(per_cpu_ptr(swap->cpus, sink));
		else
			swap_here(swap);
	}
	preempt_enable();
	return found;
}

void tt_swap_fence(struct tt_swap *swap)
{
	bool late = false;
	u64 time;

	/* Pairs with tt_lane_mark_dirty(): a source that we miss sees the new ranges. */
	smp_mb();
	time = tt_now();
	while (swap_request(swap, time, late) && !late)
		late = tt_now() - time > FENCE_TIMEOUT_NS;
}

void tt_swap_cancel_timer(struct tt_swap *swap, unsigned int id)
{
	struct tt_swap_cpu *cpu = per_cpu_ptr(swap->cpus, id);

	hrtimer_cancel(&cpu->timer);
	cpu->timer_armed = false;
}

void tt_swap_start(struct tt_swap *swap)
{
	if (!swap_is_per_cpu(swap))
		tt_store_open(swap->store, &swap->lanes->cursor);
}

struct swap_end {
	struct tt_swap *swap;
	u64 time;
};

static void cpu_finish(void *data)
{
	struct swap_end *end = data;
	struct tt_lane *lane = this_cpu_ptr(end->swap->cpus)->lane;

	tt_store_close_last(lane->store, &lane->cursor, end->time);
	WRITE_ONCE(lane->dirty, false);
}

void tt_swap_finish(struct tt_swap *swap, u64 time_end)
{
	struct swap_end end = { swap, time_end };
	unsigned int id;

	/* A CPU swaps as it goes offline, so offline CPUs have nothing in their sinks. */
	cpus_read_lock();
	for_each_possible_cpu(id) {
		tt_swap_cancel_timer(swap, id);
		irq_work_sync(&per_cpu_ptr(swap->cpus, id)->join);
	}
	/* Flush the pending IPIs. Their handlers have interrupts off, so RCU waits for them. */
	kick_all_cpus_sync();
	synchronize_rcu();
	if (swap_is_per_cpu(swap))
		on_each_cpu(cpu_finish, &end, true);
	else
		smp_call_function_any(cpu_online_mask, cpu_finish, &end, true);
	cpus_read_unlock();
	tt_store_finish(swap->store);
}

static void swap_init_cpu(struct tt_swap *swap, unsigned int id,
			  const struct tt_trace_options *options)
{
	struct tt_swap_cpu *cpu = per_cpu_ptr(swap->cpus, id);

	cpu->swap = swap;
	cpu->lane = &swap->lanes[swap_is_per_cpu(swap) ? id : 0];
	cpu->id = id;
	cpu->unit.options = options;
	cpu->unit.gaps = &swap->store->gaps;
	INIT_CSD(&cpu->csd, cpu_handle_ipi, cpu);
	cpu->join = IRQ_WORK_INIT_HARD(cpu_join);
	hrtimer_setup(&cpu->timer, cpu_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
}

int tt_swap_init(struct tt_swap *swap, struct tt_store *store, struct tt_drain *drain,
		 const struct tt_trace_options *options, struct work_struct *on_failure)
{
	unsigned int id;
	int ret;

	swap->store = store;
	swap->drain = drain;
	swap->on_failure = on_failure;
	swap->cpus = alloc_percpu(struct tt_swap_cpu);
	swap->lanes = kcalloc(store->sink_count, sizeof(*swap->lanes), GFP_KERNEL);
	ret = swap->cpus && swap->lanes ? 0 : -ENOMEM;
	for (id = 0; !ret && id < store->sink_count; id++)
		ret = tt_lane_init(&swap->lanes[id], store, id);
	if (ret) {
		tt_swap_destroy(swap);
		return ret;
	}
	for_each_possible_cpu(id)
		swap_init_cpu(swap, id, options);
	store->sink->on_full = cpu_sink_full;
	store->sink->user = swap;
	return 0;
}

void tt_swap_destroy(struct tt_swap *swap)
{
	for (unsigned int sink = 0; swap->lanes && sink < swap->store->sink_count; sink++)
		tt_lane_destroy(&swap->lanes[sink]);
	kfree(swap->lanes);
	free_percpu(swap->cpus);
}
