// SPDX-License-Identifier: GPL-2.0
/* The PSCI calls that take a CPU's power, and with it what its trace hardware holds. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "hw/intc/gicv3_internal.h"
#include "kvm-consts.h"

#include "hooks.h"
#include "pe.h"
#include "power.h"
#include "violation.h"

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
			env->xregs[1] == PSCI_POWER_DOWN_STATE;

	if (!suspends && env->xregs[0] != QEMU_PSCI_0_2_FN_CPU_OFF)
		return;
	if (pe_etm(env)) {
		pe_enter_firmware(env);
		etm_power_down(pe_etm(env));
	}
	if (suspends) {
		power_prepare_resume(env);
		power_prepare_wake(env);
	}
}
