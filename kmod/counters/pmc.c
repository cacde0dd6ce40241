// SPDX-License-Identifier: GPL-2.0
/*
 * A counter is a sum of in-kernel perf events. perf shares the PMU with its other users and extends
 * counts to 64 bits. New threads inherit the events, and a thread's count survives its exit.
 *
 * perf exports no way to stop, start or set the inherited copies. So a thread's events run from
 * attach to detach, and the counter accumulates their deltas only while it is started.
 *
 * The events are not pinned. A pinned copy that cannot be scheduled stops both its enabled and
 * running times, so the sum would look exact. A multiplexed one shows what it missed.
 */
#include <linux/perf_event.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "pmc.h"

/* What perf sets hw.interrupts to as it throttles an event. */
#define INTERRUPTS_THROTTLED U64_MAX

/* The events of the CPU, or of one attached thread. */
struct source {
	struct tt_pmc_reading seen; /* their values at the last read */
	struct perf_event *events[];
};

struct tt_pmc {
	struct rcu_head rcu;
	struct tt_pmc_config config;
	bool running;
	struct tt_pmc_reading total;
	atomic64_t lost;
	struct xarray sources; /* by thread ID; a CPU's is at 0 */
	struct tracetool_pmc_event events[];
};

static bool pmc_is_system(const struct tt_pmc *pmc)
{
	return pmc->config.cpu != TT_PMC_ANY_CPU;
}

/* Called from an NMI or an interrupt, or in any context for a software event. */
static void pmc_overflow(struct perf_event *event, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	struct tt_pmc *pmc = event->overflow_handler_context;
	struct tracetool_sample sample = {
		.address = instruction_pointer(regs),
		.period = data->period,
		.id = pmc->config.id,
		.pid = current->tgid,
		.tid = current->pid,
	};

	if (!READ_ONCE(pmc->running))
		return;
	if (!user_mode(regs))
		sample.header.flags |= TRACETOOL_SAMPLE_KERNEL;
	if (event->hw.interrupts == INTERRUPTS_THROTTLED)
		sample.header.flags |= TRACETOOL_SAMPLE_THROTTLED;
	if (!tt_samples_put(pmc->config.samples, &sample))
		atomic64_inc(&pmc->lost);
}

static struct perf_event *event_create(struct tt_pmc *pmc, const struct tracetool_pmc_event *what,
				       struct task_struct *task)
{
	u32 flags = pmc->config.flags;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = what->type,
		.config = what->config,
		.config1 = what->config1,
		.config2 = what->config2,
		.exclude_user = !!(what->exclude & TRACETOOL_PMC_EXCLUDE_USER),
		.exclude_kernel = !!(what->exclude & TRACETOOL_PMC_EXCLUDE_KERNEL),
		.exclude_hv = !!(what->exclude & TRACETOOL_PMC_EXCLUDE_HV),
		.sample_period = pmc->config.period,
		.freq = !!(flags & TRACETOOL_PMC_F_FREQUENCY),
		.disabled = !task || (flags & TRACETOOL_PMC_F_ON_EXEC),
		.enable_on_exec = !!(flags & TRACETOOL_PMC_F_ON_EXEC),
		.inherit = !!(flags & (TRACETOOL_PMC_F_THREADS | TRACETOOL_PMC_F_DESCENDANTS)),
	};

	attr.inherit_thread = attr.inherit && !(flags & TRACETOOL_PMC_F_DESCENDANTS);
	return perf_event_create_kernel_counter(&attr, pmc->config.cpu, task, pmc_overflow, pmc);
}

/* Rejects sampling without an interrupt, as perf_event_open() does, and PMUs that need AUX. */
static bool event_is_usable(struct perf_event *event)
{
	int capabilities = event->pmu->capabilities;

	return !(is_sampling_event(event) && capabilities & PERF_PMU_CAP_NO_INTERRUPT) &&
	       !(capabilities & PERF_PMU_CAP_ITRACE);
}

static void source_destroy(struct tt_pmc *pmc, struct source *source)
{
	for (unsigned int i = 0; i < pmc->config.event_count && source->events[i]; i++)
		perf_event_release_kernel(source->events[i]);
	kfree(source);
}

static int source_fill(struct tt_pmc *pmc, struct source *source, struct task_struct *task)
{
	for (unsigned int i = 0; i < pmc->config.event_count; i++) {
		struct perf_event *event = event_create(pmc, &pmc->events[i], task);

		if (IS_ERR(event))
			return PTR_ERR(event);
		source->events[i] = event;
		if (!event_is_usable(event))
			return -EOPNOTSUPP;
	}
	return 0;
}

/* A thread runs on one kind of core at a time, but an uncore unit's boxes all count at once. */
static struct tt_pmc_reading source_read(const struct tt_pmc *pmc, const struct source *source)
{
	struct tt_pmc_reading sum = { .enabled = U64_MAX };
	u64 all_enabled = 0;

	for (unsigned int i = 0; i < pmc->config.event_count; i++) {
		u64 enabled, running;

		sum.value += perf_event_read_value(source->events[i], &enabled, &running);
		sum.enabled = min(sum.enabled, enabled);
		sum.running += running;
		all_enabled += enabled;
	}
	if (pmc_is_system(pmc)) {
		sum.enabled = div_u64(all_enabled, pmc->config.event_count);
		sum.running = div_u64(sum.running, pmc->config.event_count);
	}
	return sum;
}

static void source_update(struct tt_pmc *pmc, struct source *source)
{
	struct tt_pmc_reading now = source_read(pmc, source);

	if (pmc->running) {
		pmc->total.value += now.value - source->seen.value;
		pmc->total.enabled += now.enabled - source->seen.enabled;
		pmc->total.running += now.running - source->seen.running;
	}
	source->seen = now;
}

static int source_add(struct tt_pmc *pmc, u32 index, struct task_struct *task)
{
	struct source *source =
		kzalloc(struct_size(source, events, pmc->config.event_count), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!source)
		return -ENOMEM;
	ret = source_fill(pmc, source, task) ?:
		      xa_insert(&pmc->sources, index, source, GFP_KERNEL_ACCOUNT);
	if (ret)
		source_destroy(pmc, source);
	return ret;
}

/* Tries the events on the calling thread, so that a bad one fails now and not at attach. */
static int pmc_try(struct tt_pmc *pmc)
{
	int ret = source_add(pmc, 0, current);

	if (!ret)
		source_destroy(pmc, xa_erase(&pmc->sources, 0));
	return ret;
}

struct tt_pmc *tt_pmc_create(const struct tt_pmc_config *config, struct tt_error *err)
{
	struct tt_pmc *pmc =
		kzalloc(struct_size(pmc, events, config->event_count), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!pmc)
		return ERR_PTR(tt_fail(err, -ENOMEM, "no memory for a counter"));
	pmc->config = *config;
	pmc->config.events = pmc->events;
	memcpy(pmc->events, config->events, flex_array_size(pmc, events, config->event_count));
	xa_init(&pmc->sources);

	ret = pmc_is_system(pmc) ? source_add(pmc, 0, NULL) : pmc_try(pmc);
	if (ret) {
		tt_pmc_destroy(pmc);
		return ERR_PTR(tt_fail(err, ret, "the PMU refuses the event (error %d)", -ret));
	}
	WRITE_ONCE(pmc->running, config->flags & TRACETOOL_PMC_F_ON_EXEC);
	return pmc;
}

void tt_pmc_destroy(struct tt_pmc *pmc)
{
	struct source *source;
	unsigned long index;

	xa_for_each(&pmc->sources, index, source)
		source_destroy(pmc, source);
	xa_destroy(&pmc->sources);
	/* A software event's handler can still be running after the event has been removed. */
	kfree_rcu(pmc, rcu);
}

static struct task_struct *thread_get(u32 tid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = get_pid_task(find_vpid(tid), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

int tt_pmc_attach(struct tt_pmc *pmc, u32 tid, struct tt_error *err)
{
	struct task_struct *task;
	int ret = -ESRCH;

	if (pmc_is_system(pmc))
		return tt_fail(err, -EINVAL, "a CPU's counter cannot be attached to a thread");
	if (xa_load(&pmc->sources, tid))
		return tt_fail(err, -EEXIST, "thread %u is attached already", tid);
	task = thread_get(tid);
	if (task) {
		ret = source_add(pmc, tid, task);
		put_task_struct(task);
	}
	if (ret == -ESRCH)
		return tt_fail(err, ret, "there is no thread %u: it may have exited", tid);
	return ret ? tt_fail(err, ret, "cannot count thread %u (error %d)", tid, -ret) : 0;
}

int tt_pmc_detach(struct tt_pmc *pmc, u32 tid, struct tt_error *err)
{
	struct source *source = pmc_is_system(pmc) ? NULL : xa_erase(&pmc->sources, tid);

	if (!source)
		return tt_fail(err, -ESRCH, "thread %u is not attached", tid);
	source_update(pmc, source);
	source_destroy(pmc, source);
	return 0;
}

static void pmc_update(struct tt_pmc *pmc)
{
	struct source *source;
	unsigned long index;

	xa_for_each(&pmc->sources, index, source)
		source_update(pmc, source);
}

/* Per-CPU events are not inherited, so they can really be stopped, which frees the hardware. */
static void pmc_switch_cpu(struct tt_pmc *pmc, void (*change)(struct perf_event *))
{
	struct source *source = xa_load(&pmc->sources, 0);

	for (unsigned int i = 0; pmc_is_system(pmc) && i < pmc->config.event_count; i++)
		change(source->events[i]);
}

void tt_pmc_run(struct tt_pmc *pmc, bool running)
{
	if (running == pmc->running)
		return;
	if (!running)
		pmc_switch_cpu(pmc, perf_event_disable);
	pmc_update(pmc);
	WRITE_ONCE(pmc->running, running);
	if (running)
		pmc_switch_cpu(pmc, perf_event_enable);
}

struct tt_pmc_reading tt_pmc_read(struct tt_pmc *pmc)
{
	if (pmc->running)
		pmc_update(pmc);
	return pmc->total;
}

struct tt_pmc_reading tt_pmc_swap(struct tt_pmc *pmc, u64 value)
{
	struct tt_pmc_reading before = tt_pmc_read(pmc);

	pmc->total = (struct tt_pmc_reading){ .value = value };
	return before;
}

u64 tt_pmc_lost(const struct tt_pmc *pmc)
{
	return atomic64_read(&pmc->lost);
}
