// SPDX-License-Identifier: GPL-2.0
#include <linux/reboot.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "clock.h"
#include "follow.h"
#include "power.h"
#include "trace.h"

struct tt_trace {
	struct tt_request request;
	struct tt_store store;
	struct tt_switches switches;
	struct tt_drain drain;
	struct tt_swap swap;
	struct tt_lossless lossless;
	struct tt_power power;
	struct tt_follow follow;

	struct mutex stop_lock; /* held throughout a stop, so that a second one waits for it */
	bool stopped;
	struct work_struct failure;
	struct notifier_block reboot;
	struct notifier_block sleep;
};

static void trace_swapped(struct tt_swap *swap)
{
	tt_lossless_filled(&container_of(swap, struct tt_trace, swap)->lossless);
}

static bool trace_drained(struct tt_drain *drain)
{
	struct tt_trace *trace = container_of(drain, struct tt_trace, drain);

	return tt_lossless_drained(&trace->lossless, tt_swap_sinks_are_empty(&trace->swap));
}

static void trace_halt(struct tt_trace *trace, enum tracetool_end_reason reason)
{
	struct tracetool_end end = { .reason = reason };

	tt_swap_finish(&trace->swap, tt_follow_stop(&trace->follow));
	tt_kernel_code_stop(trace->drain.kernel_code);
	tt_lossless_sync(&trace->lossless);
	tt_power_stop(&trace->power);
	tt_hardware_release();

	end.time = tt_now();
	end.bytes_captured = trace->store.bytes_captured;
	end.swaps = atomic64_read(&trace->swap.count);
	end.swaps_abandoned = atomic64_read(&trace->swap.abandoned);
	tt_drain_finish(&trace->drain, &end);
}

void tt_trace_stop(struct tt_trace *trace, enum tracetool_end_reason reason)
{
	mutex_lock(&trace->stop_lock);
	if (!trace->stopped)
		trace_halt(trace, reason);
	trace->stopped = true;
	mutex_unlock(&trace->stop_lock);
}

static void trace_failed(struct work_struct *work)
{
	tt_trace_stop(container_of(work, struct tt_trace, failure), TRACETOOL_END_SINK_ERROR);
}

/* After a kexec, a sink left running would write into the next kernel's memory. */
static int trace_reboot(struct notifier_block *block, unsigned long action, void *unused)
{
	tt_trace_stop(container_of(block, struct tt_trace, reboot), TRACETOOL_END_SYSTEM);
	return NOTIFY_OK;
}

/* System sleep powers down the whole path, regardless of runtime PM references. */
static int trace_sleep(struct notifier_block *block, unsigned long action, void *unused)
{
	if (action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE)
		tt_trace_stop(container_of(block, struct tt_trace, sleep), TRACETOOL_END_SYSTEM);
	return NOTIFY_OK;
}

static int trace_alloc(struct tt_trace *trace, struct tt_ring *ring, struct tt_sink *sink)
{
	int ret;

	ret = tt_store_init(&trace->store, sink, &trace->request.options);
	if (ret)
		return ret;
	if (tt_request_has(&trace->request, TRACETOOL_TRACE_SWITCHES))
		ret = tt_switches_init(&trace->switches, &trace->store.gaps);
	if (ret)
		goto destroy_store;
	ret = tt_drain_init(&trace->drain, ring, &trace->store, &trace->switches);
	if (ret)
		goto destroy_switches;
	ret = tt_swap_init(&trace->swap, &trace->store, &trace->drain, &trace->request.options,
			   &trace->failure);
	if (ret)
		goto destroy_drain;
	if (tt_request_has(&trace->request, TRACETOOL_TRACE_LOSSLESS))
		ret = tt_lossless_init(&trace->lossless, &trace->drain, tt_follow_recheck,
				       &trace->follow);
	if (ret)
		goto destroy_swap;
	return 0;

destroy_swap:
	tt_swap_destroy(&trace->swap);
destroy_drain:
	tt_drain_destroy(&trace->drain);
destroy_switches:
	tt_switches_destroy(&trace->switches);
destroy_store:
	tt_store_destroy(&trace->store);
	return ret;
}

/* The order matters: the drain uses the gate, and a thread that leaves the gate uses the swap. */
static void trace_free(struct tt_trace *trace)
{
	tt_drain_destroy(&trace->drain);
	tt_lossless_destroy(&trace->lossless);
	tt_swap_destroy(&trace->swap);
	tt_switches_destroy(&trace->switches);
	tt_store_destroy(&trace->store);
}

static void trace_connect(struct tt_trace *trace)
{
	trace->swap.on_swap = trace_swapped;
	trace->drain.on_drained = trace_drained;
	trace->follow.request = &trace->request;
	trace->follow.swap = &trace->swap;
	trace->follow.switches = &trace->switches;
	trace->follow.lossless = &trace->lossless;
}

static int trace_watch_kernel(struct tt_trace *trace, struct tt_error *err)
{
	struct tt_kernel_code *code;

	if (!trace->request.options.kernel ||
	    !tt_request_has(&trace->request, TRACETOOL_TRACE_CODE))
		return 0;
	code = tt_kernel_code_start(err);
	if (!IS_ERR(code))
		trace->drain.kernel_code = code;
	return PTR_ERR_OR_ZERO(code);
}

static int trace_run(struct tt_trace *trace, struct tt_error *err)
{
	int ret;

	ret = tt_power_start(&trace->power, &trace->swap, err);
	if (ret)
		return ret;
	ret = trace_watch_kernel(trace, err) ?: tt_follow_prepare(&trace->follow, err);
	if (ret) {
		tt_kernel_code_stop(trace->drain.kernel_code);
		tt_power_stop(&trace->power);
		return ret;
	}
	/* The probes have patched the kernel. Within a segment, each patch would be a gap. */
	tt_swap_start(&trace->swap);
	tt_follow_start(&trace->follow);
	trace->drain.piece_flags = trace->follow.sees_mappings ? TRACETOOL_PIECE_ORDERED : 0;
	tt_drain_open(&trace->drain);
	return 0;
}

static int trace_begin(struct tt_trace *trace, struct tt_ring *ring, struct tt_error *err)
{
	struct tt_sink *sink;
	int ret;

	ret = tt_hardware_acquire(&sink, err);
	if (ret)
		return ret;
	ret = trace_alloc(trace, ring, sink);
	if (ret) {
		tt_fail(err, ret, "no memory for a trace sink of %llu MiB: free some and try again",
			trace->request.options.sink_size / SZ_1M);
		goto release;
	}
	trace_connect(trace);
	ret = trace_run(trace, err);
	if (ret)
		goto free;
	return 0;

free:
	trace_free(trace);
release:
	tt_hardware_release();
	return ret;
}

static int trace_begin_watched(struct tt_trace *trace, struct tt_ring *ring, struct tt_error *err)
{
	int ret;

	/* The sink can fail as soon as a target runs. */
	mutex_lock(&trace->stop_lock);
	ret = trace_begin(trace, ring, err);
	mutex_unlock(&trace->stop_lock);
	if (ret)
		return ret;
	register_reboot_notifier(&trace->reboot);
	register_pm_notifier(&trace->sleep);
	return 0;
}

struct tt_trace *tt_trace_start(struct tt_ring *ring, const struct tt_request *request,
				struct tt_error *err)
{
	struct tt_trace *trace = kzalloc(sizeof(*trace), GFP_KERNEL);
	unsigned int sleep_flags;
	int ret;

	if (!trace)
		return ERR_PTR(-ENOMEM);
	trace->request = *request;
	trace->reboot.notifier_call = trace_reboot;
	trace->sleep.notifier_call = trace_sleep;
	INIT_WORK(&trace->failure, trace_failed);
	mutex_init(&trace->stop_lock);

	/* Block suspend and reboot until their notifiers are registered. */
	sleep_flags = lock_system_sleep();
	ret = trace_begin_watched(trace, ring, err);
	unlock_system_sleep(sleep_flags);
	if (ret) {
		kfree(trace);
		return ERR_PTR(ret);
	}
	return trace;
}

void tt_trace_destroy(struct tt_trace *trace)
{
	tt_trace_stop(trace, TRACETOOL_END_STOPPED);
	unregister_pm_notifier(&trace->sleep);
	unregister_reboot_notifier(&trace->reboot);
	cancel_work_sync(&trace->failure);
	trace_free(trace);
	kfree(trace);
}

void tt_trace_poll(struct tt_trace *trace)
{
	tt_drain_retry(&trace->drain);
}

int tt_trace_init(void)
{
	int ret = tt_hardware_init();

	if (ret)
		return ret;
	ret = tt_power_init();
	if (ret)
		tt_hardware_exit();
	return ret;
}

void tt_trace_exit(void)
{
	tt_gate_exit();
	tt_power_exit();
	tt_hardware_exit();
}
