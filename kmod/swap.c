// SPDX-License-Identifier: GPL-2.0
/*
 * The sink's write pointer is valid only while it is stopped, and a stopped sink discards its
 * input. So a segment ends with every source stopped, and no CPU that has a target may return to
 * user space until its source runs again:
 *
 *	RUNNING --- a timer or a fence signals the tracing CPUs ---> PAUSING
 *	PAUSING --- each stops its source and spins; one finds none left ---> TURNING
 *	TURNING --- that one moves the sink to the next segment ---> RUNNING
 *	PAUSING --- a CPU has not answered in time; nothing is lost ---> RUNNING
 */
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "clock.h"
#include "swap.h"
#include "unit.h"

/*
 * A CPU cannot answer while it waits, with interrupts off, for a lock that a spinning CPU holds.
 * That is rare, and a virtual CPU can be away for tens of milliseconds, so the limit is generous.
 */
#define PAUSE_TIMEOUT_NS (100 * NSEC_PER_MSEC)
#define FENCE_TRIES 10

/* The state is a phase, and above it a generation: a stale view of one swap cannot end the next. */
enum swap_phase {
	RUNNING,
	PAUSING,
	TURNING,
	PHASE_MASK
};

struct tt_swap_cpu {
	struct tt_swap *swap;
	struct tt_unit unit;
	bool has_target;
	bool timer_armed;
	atomic_t signalled; /* @signal is in flight */
	call_single_data_t signal;
	struct irq_work join;
	/* One on each CPU: whichever makes trace is awake to end the segment. */
	struct hrtimer timer;
};

static enum swap_phase state_phase(int state)
{
	return state & PHASE_MASK;
}

static int state_next_generation(int state)
{
	return (unsigned int)(state | PHASE_MASK) + 1;
}

static bool swap_is_running(struct tt_swap *swap)
{
	/* Pairs with the release in swap_turn(): the sink runs before any source does. */
	return state_phase(atomic_read_acquire(&swap->state)) == RUNNING;
}

static void cpu_leave_tracing(struct tt_swap_cpu *cpu)
{
	/* Pairs with the exchange in swap_advance(): the source stops before the sink does. */
	smp_mb__before_atomic();
	cpumask_clear_cpu(smp_processor_id(), cpu->swap->tracing);
}

static void cpu_stop(struct tt_swap_cpu *cpu)
{
	if (!cpu->unit.running)
		return;
	tt_unit_stop(&cpu->unit);
	cpu_leave_tracing(cpu);
}

static void cpu_arm_timer(struct tt_swap_cpu *cpu)
{
	if (cpu->timer_armed)
		return;
	cpu->timer_armed = true;
	hrtimer_start(&cpu->timer, tt_pace_delay(&cpu->swap->pace), HRTIMER_MODE_REL_PINNED_HARD);
}

/* Returns false if a swap is under way. */
static bool cpu_try_start(struct tt_swap_cpu *cpu)
{
	struct tt_swap *swap = cpu->swap;
	bool allowed;

	cpumask_set_cpu(smp_processor_id(), swap->tracing);
	/* Pairs with the exchange in swap_begin(): it sees this CPU, or this CPU sees the swap. */
	smp_mb__after_atomic();
	allowed = swap_is_running(swap);
	if (allowed)
		tt_unit_start(&cpu->unit);
	if (cpu->unit.running) {
		WRITE_ONCE(swap->dirty, true);
		cpu_arm_timer(cpu);
	} else {
		cpu_leave_tracing(cpu);
	}
	return allowed;
}

static void swap_turn(struct tt_swap *swap, int state)
{
	struct tt_store *store = swap->store;
	u64 opened = store->open.time_start, bytes = store->bytes_captured;
	u64 began = READ_ONCE(swap->began);
	/* Before the mark is read: a fence that fails after that, fails after this time too. */
	u64 now = tt_now();

	if (tt_store_turn(store, now, atomic_xchg(&swap->unordered, 0)))
		schedule_work(swap->on_failure);
	tt_pace_adapt(&swap->pace, store->bytes_captured - bytes, now - opened, tt_now() - began);
	tt_pace_restart(&swap->pace);
	WRITE_ONCE(swap->dirty, false);
	WRITE_ONCE(swap->count, swap->count + 1);
	/* Pairs with the acquire in swap_is_running(). */
	atomic_set_release(&swap->state, state_next_generation(state));
	tt_drain_kick(swap->drain);
}

static void swap_abandon(struct tt_swap *swap, int state)
{
	tt_pace_restart(&swap->pace);
	if (atomic_cmpxchg(&swap->state, state, state_next_generation(state)) == state)
		atomic64_inc(&swap->abandoned);
}

static void swap_advance(struct tt_swap *swap, u64 deadline)
{
	/* Pairs with the exchange in swap_begin(): the mask that we read is this swap's. */
	int state = atomic_read_acquire(&swap->state);

	if (state_phase(state) != PAUSING)
		return;
	if (!cpumask_empty(swap->tracing)) {
		if (tt_now() > deadline)
			swap_abandon(swap, state);
	} else if (atomic_cmpxchg(&swap->state, state, state - PAUSING + TURNING) == state) {
		swap_turn(swap, state);
	}
}

/* TURNING needs no limit here, because each of the sink's own waits has one. */
static void swap_wait(struct tt_swap *swap)
{
	u64 deadline = tt_now() + PAUSE_TIMEOUT_NS;

	while (!swap_is_running(swap)) {
		swap_advance(swap, deadline);
		cpu_relax();
	}
}

/* Sees any swap through, and returns with the source running if there is a target. */
static void cpu_take_part(struct tt_swap_cpu *cpu)
{
	if (cpu->unit.running && swap_is_running(cpu->swap))
		return;
	tt_unit_settle(&cpu->unit);
	cpu_stop(cpu);
	do
		swap_wait(cpu->swap);
	while (cpu->has_target && !cpu_try_start(cpu));
}

static void cpu_signalled(void *data)
{
	struct tt_swap_cpu *cpu = data;

	/* Fully ordered: a swap that found the signal still in flight is seen below. */
	atomic_xchg(&cpu->signalled, 0);
	cpu_take_part(cpu);
}

static void cpu_join(struct irq_work *work)
{
	cpu_take_part(container_of(work, struct tt_swap_cpu, join));
}

static void swap_begin(struct tt_swap *swap)
{
	int state = atomic_read(&swap->state);
	unsigned int other;

	if (state_phase(state) != RUNNING)
		return;
	WRITE_ONCE(swap->began, tt_now());
	if (atomic_cmpxchg(&swap->state, state, state + PAUSING) != state)
		return;

	for_each_cpu(other, swap->tracing) {
		struct tt_swap_cpu *cpu = per_cpu_ptr(swap->cpus, other);

		if (other == smp_processor_id() || atomic_xchg(&cpu->signalled, 1))
			continue;
		if (smp_call_function_single_async(other, &cpu->signal))
			atomic_set(&cpu->signalled, 0);
	}
}

/* Whoever begins a swap takes part in it, so that one CPU at least is there to end it. */
static void swap_run(struct tt_swap *swap)
{
	swap_begin(swap);
	cpu_take_part(this_cpu_ptr(swap->cpus));
}

static enum hrtimer_restart cpu_tick(struct hrtimer *timer)
{
	struct tt_swap_cpu *cpu = container_of(timer, struct tt_swap_cpu, timer);
	struct tt_swap *swap = cpu->swap;

	if (READ_ONCE(swap->dirty) && tt_pace_is_due(&swap->pace))
		swap_run(swap);

	/* Without a target, go on only for trace that no other CPU's timer will see to. */
	if (!cpu->has_target && (!READ_ONCE(swap->dirty) || !cpumask_empty(swap->tracing))) {
		cpu->timer_armed = false;
		return HRTIMER_NORESTART;
	}
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), tt_pace_delay(&swap->pace)));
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

void tt_swap_switch(struct tt_swap *swap, struct task_struct *target)
{
	struct tt_swap_cpu *cpu = this_cpu_ptr(swap->cpus);

	tt_unit_settle(&cpu->unit);
	cpu->has_target = target;
	if (!target) {
		cpu_stop(cpu);
		return;
	}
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

void tt_swap_fence(struct tt_swap *swap)
{
	u64 count = READ_ONCE(swap->count);
	unsigned long flags;

	for (int try = 0; try < FENCE_TRIES; try++) {
		local_irq_save(flags);
		swap_run(swap);
		local_irq_restore(flags);
		if (READ_ONCE(swap->count) != count)
			return;
	}
	/* Fully ordered: the mark is there before perf reads the time for its COMM record. */
	atomic_xchg(&swap->unordered, 1);
}

void tt_swap_cancel_timer(struct tt_swap *swap, unsigned int id)
{
	struct tt_swap_cpu *cpu = per_cpu_ptr(swap->cpus, id);

	hrtimer_cancel(&cpu->timer);
	cpu->timer_armed = false;
}

void tt_swap_finish(struct tt_swap *swap, u64 time_end)
{
	unsigned int id;

	for_each_possible_cpu(id) {
		tt_swap_cancel_timer(swap, id);
		irq_work_sync(&per_cpu_ptr(swap->cpus, id)->join);
	}
	/* A signal still in flight is handled with this call, in an interrupt that RCU waits for.
	 */
	kick_all_cpus_sync();
	synchronize_rcu();
	tt_store_finish(swap->store, time_end, atomic_read(&swap->unordered));
}

static void cpu_init(struct tt_swap_cpu *cpu, struct tt_swap *swap,
		     const struct tt_trace_options *options)
{
	cpu->swap = swap;
	cpu->unit.options = options;
	cpu->unit.gaps = &swap->store->gaps;
	INIT_CSD(&cpu->signal, cpu_signalled, cpu);
	cpu->join = IRQ_WORK_INIT_HARD(cpu_join);
	hrtimer_init(&cpu->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	cpu->timer.function = cpu_tick;
}

int tt_swap_init(struct tt_swap *swap, struct tt_store *store, struct tt_drain *drain,
		 const struct tt_trace_options *options, struct work_struct *on_failure)
{
	unsigned int id;

	swap->store = store;
	swap->drain = drain;
	swap->on_failure = on_failure;
	tt_pace_init(&swap->pace, store->block_size);

	swap->cpus = alloc_percpu(struct tt_swap_cpu);
	if (!swap->cpus || !zalloc_cpumask_var(&swap->tracing, GFP_KERNEL)) {
		free_percpu(swap->cpus);
		return -ENOMEM;
	}
	for_each_possible_cpu(id)
		cpu_init(per_cpu_ptr(swap->cpus, id), swap, options);
	return 0;
}

void tt_swap_destroy(struct tt_swap *swap)
{
	free_cpumask_var(swap->tracing);
	free_percpu(swap->cpus);
}
