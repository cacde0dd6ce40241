// SPDX-License-Identifier: GPL-2.0
/* The PSCI calls that take a CPU's power, and with it what its trace hardware holds. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "hw/intc/gicv3_internal.h"
#include "kvm-consts.h"

#include "fault.h"
#include "hooks.h"
#include "pe.h"
#include "power.h"
#include "violation.h"

/* All are used under QEMU's big lock. */
static GSList *cluster_links;
static struct {
	bool is_off;
	uint64_t resume; /* while it allows its cluster to sleep; otherwise zero */
} sleepers[PE_MAX];

void power_add_to_cluster(struct component *link, unsigned int cluster)
{
	link->cluster = cluster;
	cluster_links = g_slist_prepend(cluster_links, link);
	fault_offer(FAULT_POWER_DOWN, link->name);
}

bool power_has_clusters(void)
{
	return cluster_links;
}

/* Nothing tells us of a wake-up, so a CPU sleeps while it is halted where it will resume. */
static bool cpu_lets_cluster_sleep(ARMCPU *cpu)
{
	CPUState *cs = CPU(cpu);

	if (cpu->power_state != PSCI_ON)
		return sleepers[cs->cpu_index].is_off;
	return cs->halted && sleepers[cs->cpu_index].resume &&
	       cpu->env.pc == sleepers[cs->cpu_index].resume;
}

/* @leaving is about to sleep. A cluster that the board has no CPUs of keeps its power. */
static bool cluster_sleeps(unsigned int cluster, CPUState *leaving)
{
	bool has_cpus = false;
	CPUState *cs;

	CPU_FOREACH(cs)
	{
		if (!(cluster & BIT(cs->cpu_index)))
			continue;
		if (cs != leaving && !cpu_lets_cluster_sleep(ARM_CPU(cs)))
			return false;
		has_cpus = true;
	}
	return has_cpus;
}

bool power_cluster_is_off(unsigned int cluster)
{
	return cluster && cluster_sleeps(cluster, NULL);
}

static void link_power_down(void *data, void *leaving)
{
	struct component *link = data;

	if (!(link->cluster & BIT(CPU(leaving)->cpu_index)) ||
	    !cluster_sleeps(link->cluster, leaving))
		return;
	/* It needs no arming. That only lets a test count it. */
	fault_strikes(FAULT_POWER_DOWN, link->name, 1);
	component_power_down(link);
}

/*
 * QEMU takes every suspension for a WFI, and returns from the call. After a
 * power-down, firmware enters the kernel at the given address with the MMU off.
 */
static void power_prepare_resume(CPUARMState *env)
{
	if (env->xregs[3])
		violation("psci", "CPU_SUSPEND with a context ID is not modelled");
	env->pc = env->xregs[2];
	env->daif = PSTATE_DAIF;
	for (unsigned int el = 1; el <= 2; el++)
		env->cp15.sctlr_el[el] &= ~(uint64_t)(SCTLR_M | SCTLR_C | SCTLR_I);
	env->cp15.hcr_el2 &= ~(HCR_E2H | HCR_TGE);
	tlb_flush(env_cpu(env));
	arm_rebuild_hflags(env);
}

/*
 * Linux disables its GIC CPU interface first, and relies on the redistributor's
 * wake request. QEMU has none, so the interface is left to wake the CPU.
 */
static void power_prepare_wake(CPUARMState *env)
{
	GICv3CPUState *gic = env->gicv3state;

	gic->icc_igrpen[GICV3_G1NS] = ICC_IGRPEN_ENABLE;
	gicv3_cpuif_update(gic);
}

/* Called before QEMU carries the call out. */
void coresight_psci_call(ARMCPU *cpu)
{
	CPUARMState *env = &cpu->env;
	bool suspends = env->xregs[0] == QEMU_PSCI_0_2_FN64_CPU_SUSPEND &&
			env->xregs[1] & PSCI_POWER_DOWN_STATE;
	bool with_cluster = !suspends || env->xregs[1] == PSCI_CLUSTER_DOWN_STATE;

	if (!suspends && env->xregs[0] != QEMU_PSCI_0_2_FN_CPU_OFF)
		return;
	sleepers[CPU(cpu)->cpu_index].is_off = !suspends;
	sleepers[CPU(cpu)->cpu_index].resume = suspends && with_cluster ? env->xregs[2] : 0;
	if (with_cluster)
		g_slist_foreach(cluster_links, link_power_down, cpu);
	if (pe_etm(env)) {
		pe_enter_firmware(env);
		etm_power_down(pe_etm(env));
	}
	if (suspends) {
		power_prepare_resume(env);
		power_prepare_wake(env);
	}
}
