// SPDX-License-Identifier: GPL-2.0
/* The linker sends the GIC's calls of gicv3_redist_send_sgi() here. All runs under QEMU's lock. */
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "hw/intc/arm_gicv3_common.h"

#include "fault.h"
#include "late_ipi.h"
#include "pe.h"

/* Linux complains of a CPU that has not answered for five seconds. */
#define HOLD_LIMIT_MS 3000

void __real_gicv3_redist_send_sgi(GICv3CPUState *gic, int group, int sgi, bool non_secure);
void __wrap_gicv3_redist_send_sgi(GICv3CPUState *gic, int group, int sgi, bool non_secure);

static struct target {
	char *name;
	GICv3CPUState *gic;
	QEMUTimer *limit;
	unsigned int held; /* a bit for each SGI */
} targets[PE_MAX];

static void target_release(struct target *target)
{
	for (; target->held; target->held &= target->held - 1)
		__real_gicv3_redist_send_sgi(target->gic, GICV3_G1NS, ctz32(target->held), true);
}

static void target_time_out(void *opaque)
{
	struct target *target = opaque;

	if (target->held)
		fault_lapse(FAULT_LATE_IPI);
	target_release(target);
}

void __wrap_gicv3_redist_send_sgi(GICv3CPUState *gic, int group, int sgi, bool non_secure)
{
	struct target *target = &targets[gic->cpu->cpu_index];

	if (!target->held && !fault_strikes(FAULT_LATE_IPI, target->name, 1)) {
		__real_gicv3_redist_send_sgi(gic, group, sgi, non_secure);
		return;
	}
	if (!target->held)
		timer_mod(target->limit, qemu_clock_get_ms(QEMU_CLOCK_REALTIME) + HOLD_LIMIT_MS);
	target->gic = gic;
	target->held |= BIT(sgi);
}

void late_ipi_init(void)
{
	for (CPUState *cs = first_cpu; cs; cs = CPU_NEXT(cs)) {
		struct target *target = &targets[cs->cpu_index];

		target->name = g_strdup_printf("cpu%d", cs->cpu_index);
		target->limit = timer_new_ms(QEMU_CLOCK_REALTIME, target_time_out, target);
		fault_offer(FAULT_LATE_IPI, target->name);
	}
}

void late_ipi_release_all(void)
{
	for (unsigned int cpu = 0; cpu < PE_MAX; cpu++)
		target_release(&targets[cpu]);
}
