// SPDX-License-Identifier: GPL-2.0
/*
 * A source loses power with its CPU, and so does a per-CPU sink. Both are stopped first, so that no
 * trace is lost.
 */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>

#include "power.h"
#include "unit.h"

static enum cpuhp_state hotplug_state;

static void power_announce(struct tt_swap *swap, struct tracetool_source *record)
{
	if (swap->store->sink->per_cpu)
		record->sink = record->cpu;
	else
		record->header.flags |= TRACETOOL_SOURCE_FORMATTED;
	if (swap->store->sink->capacity)
		record->header.flags |= TRACETOOL_SOURCE_ON_CHIP;
	tt_drain_announce(swap->drain, record);
}

static void power_release(struct tt_swap *swap)
{
	struct tt_sink *sink = swap->store->sink;

	tt_unit_release(tt_swap_unit(swap));
	if (sink->per_cpu)
		sink->ops->release(sink);
}

static int power_claim(struct tt_swap *swap, struct tt_source *source, struct tt_error *err)
{
	struct tt_sink *sink = swap->store->sink;
	struct tracetool_source record;
	int ret;

	/* The source first: its claim tag says whether a debugger is using the two. */
	ret = tt_unit_claim(tt_swap_unit(swap), source, &record, err);
	if (!ret && sink->per_cpu)
		ret = sink->ops->claim(sink, err);
	if (ret) {
		tt_unit_release(tt_swap_unit(swap));
		return ret;
	}
	power_announce(swap, &record);
	return 0;
}

/* A CPU runs user tasks only between this and power_offline(). */
static int power_online(unsigned int cpu, struct hlist_node *node)
{
	struct tt_power *power = container_of(node, struct tt_power, hotplug);
	struct tt_source *source = tt_hardware_connect(cpu, power->err);
	int ret = PTR_ERR_OR_ZERO(source);

	if (!IS_ERR_OR_NULL(source)) {
		local_irq_disable();
		ret = power_claim(power->swap, source, power->err);
		local_irq_enable();
	}
	if (ret)
		tt_hardware_disconnect(cpu);
	/* A capture must not keep a CPU from coming online: targets there will leave gaps. */
	return power->err ? ret : 0;
}

static int power_offline(unsigned int cpu, struct hlist_node *node)
{
	struct tt_power *power = container_of(node, struct tt_power, hotplug);

	local_irq_disable();
	tt_swap_suspend(power->swap, true);
	power_release(power->swap);
	local_irq_enable();
	/* The timer must not migrate to another CPU. Without a source, nothing rearms it. */
	tt_swap_cancel_timer(power->swap, cpu);
	tt_hardware_disconnect(cpu);
	return 0;
}

/* The source is reprogrammed only when a target next runs, since most wake-ups are for others. */
static int power_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	struct tt_swap *swap = container_of(block, struct tt_power, idle)->swap;

	if (action == CPU_PM_ENTER) {
		tt_swap_suspend(swap, false);
		tt_unit_suspend(tt_swap_unit(swap));
	} else if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED) {
		tt_swap_resume(swap);
	}
	return NOTIFY_OK;
}

static void power_ignore_idle(struct tt_power *power)
{
	cpu_pm_unregister_notifier(&power->idle);
	/* The chain is walked under RCU, and unregistering does not wait. */
	synchronize_rcu();
}

int tt_power_start(struct tt_power *power, struct tt_swap *swap, struct tt_error *err)
{
	int ret;

	power->swap = swap;
	power->idle.notifier_call = power_idle;
	ret = cpu_pm_register_notifier(&power->idle);
	if (ret)
		return ret;

	cpu_hotplug_disable();
	power->err = err;
	ret = cpuhp_state_add_instance(hotplug_state, &power->hotplug);
	power->err = NULL;
	cpu_hotplug_enable();
	if (ret)
		power_ignore_idle(power);
	return ret;
}

void tt_power_stop(struct tt_power *power)
{
	cpuhp_state_remove_instance(hotplug_state, &power->hotplug);
	power_ignore_idle(power);
}

int tt_power_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "tracetool:online", power_online,
					  power_offline);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return 0;
}

void tt_power_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
