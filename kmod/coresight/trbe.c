// SPDX-License-Identifier: GPL-2.0
/*
 * The Trace Buffer Extension: each CPU writes its own unformatted trace to kernel virtual
 * addresses. A full buffer stops and interrupts, and trace is lost until the handler runs, so the
 * timer normally swaps it long before.
 *
 * Linux only detects TRBE errata if its own driver is configured. The workarounds are cheap, so
 * they are applied on every core. Only errata without a workaround are looked up by MIDR.
 */
#include <linux/bitfield.h>
#include <linux/interrupt.h>
#include <linux/kvm_host.h>
#include <linux/platform_device.h>
#include <linux/smp.h>
#include <asm/cputype.h>
#include <asm/mmu.h>

#include "compat.h"
#include "trbe.h"
#include "trf.h"

#define LIMITR_E BIT(0)
#define LIMITR_FM_FILL 0
#define LIMITR_TM_IGNORE GENMASK(4, 3)

#define SR_BSC GENMASK(5, 0)
#define SR_S BIT(17)
#define SR_EA BIT(18)
#define SR_WRAP BIT(20)
#define SR_TRG BIT(21)
#define SR_IRQ BIT(22)
#define SR_EC GENMASK(31, 26)
#define BSC_FILLED 1

#define IDR_ALIGN GENMASK(3, 0)
#define IDR_P BIT(4) /* a higher exception level owns it */

/* Errata 2119858 and 2139208: a full buffer may go on, and overwrite this much at its base. */
#define OVERWRITE_SIZE 256
#define ETE_IGNORE 0x70

struct trbe {
	struct tt_sink *sink;
	int irq;
	const struct cpumask *cpus; /* the CPUs that the interrupt reaches */
};

static const struct trbe_erratum {
	u32 number;
	u32 model;
	u32 last; /* affected revision */
	const char *name;
} trbe_fatal_errata[] = {
	{ 1902691, MIDR_CORTEX_A510, MIDR_CPU_VAR_REV(0, 1), "Cortex-A510" },
};

/* Set on each CPU whose TRBE is claimed. */
static DEFINE_PER_CPU(struct trbe *, trbe_claimed);
/* Set from a buffer fault until the segment ends. The interrupt is masked meanwhile. */
static DEFINE_PER_CPU(bool, trbe_faulted);

static struct trbe *to_trbe(struct tt_sink *sink)
{
	return cs_device_of(sink)->private;
}

static void trbe_drain(void)
{
	trf_synchronize();
	dsb(ish);
}

/* Only with the ETE stopped: some chips hang if it runs while its TRBE is disabled. */
static void trbe_disable(void)
{
	trbe_drain();
	write_sysreg_s(read_sysreg_s(SYS_TRBLIMITR_EL1) & ~LIMITR_E, SYS_TRBLIMITR_EL1);
	kvm_disable_trbe();
	/* Erratum 2064142: without this, the next writes to its registers may be ignored. */
	trbe_drain();
	isb();
}

static void trbe_set_status(u64 status)
{
	write_sysreg_s(status, SYS_TRBSR_EL1);
	isb();
}

static size_t trbe_first_offset(void)
{
	return max_t(size_t, OVERWRITE_SIZE,
		     BIT(FIELD_GET(IDR_ALIGN, read_sysreg_s(SYS_TRBIDR_EL1))));
}

/* Errata 2253138 and 2224489 write past the limit, where the buffer has its spare page. */
static void trbe_start(struct tt_sink *sink, const struct tt_sink_buffer *buffer)
{
	u64 base = (u64)buffer->data;

	write_sysreg_s(base, SYS_TRBBASER_EL1);
	write_sysreg_s(base + trbe_first_offset(), SYS_TRBPTR_EL1);
	trbe_set_status(0);
	write_sysreg_s((base + buffer->size) | LIMITR_FM_FILL | LIMITR_TM_IGNORE | LIMITR_E,
		       SYS_TRBLIMITR_EL1);
	/* Without VHE, KVM has to disable it while a guest's page tables are in use. */
	kvm_enable_trbe();
	isb();
	/* Erratum 2038923: the whole core only sees it enabled after a second ISB. */
	isb();
}

static bool status_is_full(u64 status)
{
	return (status & (SR_EC | SR_TRG | SR_WRAP | SR_EA | SR_S | SR_BSC)) ==
	       (SR_WRAP | SR_S | BSC_FILLED);
}

static int trbe_stop(struct tt_sink *sink, const struct tt_sink_buffer *buffer,
		     struct tt_sink_fill *fill)
{
	size_t end;
	u64 status;

	trbe_disable();
	status = read_sysreg_s(SYS_TRBSR_EL1);
	trbe_set_status(0);
	if (__this_cpu_xchg(trbe_faulted, false))
		enable_percpu_irq(to_trbe(sink)->irq, IRQ_TYPE_NONE);
	fill->loss = status_is_full(status) ? TRACETOOL_GAP_SINK_FULL : 0;
	fill->offset = trbe_first_offset();
	end = fill->loss ? buffer->size : read_sysreg_s(SYS_TRBPTR_EL1) - (u64)buffer->data;
	if ((!fill->loss && (status & (SR_S | SR_EA))) || end < fill->offset || end > buffer->size)
		return -EIO;
	memset(buffer->data + end, ETE_IGNORE, ALIGN(end, TT_FRAME_SIZE) - end);
	fill->size = ALIGN(end, TT_FRAME_SIZE) - fill->offset;
	return 0;
}

static irqreturn_t trbe_interrupt(int irq, void *claimed)
{
	struct trbe *trbe = *(struct trbe **)claimed;
	u64 status = read_sysreg_s(SYS_TRBSR_EL1);

	if (!(status & SR_IRQ))
		return IRQ_NONE;
	if (status_is_full(status)) {
		trbe->sink->on_full(trbe->sink->user);
	} else {
		/*
		 * A restarted buffer could fault again at once. Leave it enabled and discarding
		 * until the next swap has stopped the ETE.
		 */
		disable_percpu_irq(irq);
		__this_cpu_write(trbe_faulted, true);
	}
	return IRQ_HANDLED;
}

static int trbe_check_errata(unsigned int cpu, struct tt_error *err)
{
	u32 midr = read_cpuid_id();

	for (size_t i = 0; i < ARRAY_SIZE(trbe_fatal_errata); i++) {
		const struct trbe_erratum *erratum = &trbe_fatal_errata[i];

		if (midr_is_cpu_model_range(midr, erratum->model, 0, erratum->last))
			return tt_fail(
				err, -ENODEV,
				"CPU %u is a %s with Arm erratum %u, which corrupts its trace buffer (TRBE): take such CPUs offline",
				cpu, erratum->name, erratum->number);
	}
	return 0;
}

static int trbe_check_cpu(struct trbe *trbe, struct tt_error *err)
{
	unsigned int cpu = smp_processor_id();

	if (!cpu_has_debug_feature(ID_AA64DFR0_EL1_TraceBuffer_SHIFT) ||
	    !cpumask_test_cpu(cpu, trbe->cpus))
		return tt_fail(
			err, -ENODEV,
			"CPU %u has no trace buffer (TRBE): take it offline, or correct the firmware's description",
			cpu);
	if (read_sysreg_s(SYS_TRBIDR_EL1) & IDR_P)
		return tt_fail(
			err, -ENODEV,
			"the firmware or a hypervisor owns the trace buffer (TRBE) of CPU %u: use one that hands it to the kernel",
			cpu);
	return trbe_check_errata(cpu, err);
}

static int trbe_claim(struct tt_sink *sink, struct tt_error *err)
{
	struct trbe *trbe = to_trbe(sink);
	int ret = trbe_check_cpu(trbe, err);

	if (ret)
		return ret;
	trbe_disable();
	trbe_set_status(0);
	__this_cpu_write(trbe_claimed, trbe);
	enable_percpu_irq(trbe->irq, IRQ_TYPE_NONE);
	return 0;
}

static void trbe_release(struct tt_sink *sink)
{
	if (__this_cpu_xchg(trbe_claimed, NULL))
		disable_percpu_irq(to_trbe(sink)->irq);
}

static const struct tt_sink_ops trbe_ops = {
	.claim = trbe_claim,
	.release = trbe_release,
	.start = trbe_start,
	.stop = trbe_stop,
};

struct trbe_check {
	struct trbe *trbe;
	struct tt_error *err;
	int result;
};

static void trbe_check_here(void *data)
{
	struct trbe_check *check = data;

	check->result = trbe_check_cpu(check->trbe, check->err);
}

int cs_trbe_check(struct cs_device *device, struct tt_error *err)
{
	struct trbe_check check = { .trbe = device->private, .err = err };
	unsigned int cpu;

	/* The buffer would be unmapped whenever user space ran. */
	if (arm64_kernel_unmapped_at_el0())
		return tt_fail(
			err, -ENODEV,
			"the trace buffer (TRBE) does not work with kernel page table isolation (KPTI): boot with kpti=off");
	for_each_online_cpu(cpu) {
		if (!check.result)
			smp_call_function_single(cpu, trbe_check_here, &check, true);
	}
	return check.result;
}

static void trbe_free_irq(void *data)
{
	struct trbe *trbe = data;

	free_percpu_irq(trbe->irq, &trbe_claimed);
}

static int trbe_probe(struct cs_device *device)
{
	struct trbe *trbe = devm_kzalloc(device->dev, sizeof(*trbe), GFP_KERNEL);
	int ret;

	if (!trbe)
		return -ENOMEM;
	trbe->sink = &device->sink;
	device->private = trbe;
	device->sink.ops = &trbe_ops;
	device->sink.per_cpu = true;
	trbe->irq = platform_get_irq_affinity(to_platform_device(device->dev), 0, &trbe->cpus);
	if (trbe->irq < 0)
		return trbe->irq;
	ret = request_percpu_irq_affinity(trbe->irq, trbe_interrupt, KBUILD_MODNAME, trbe->cpus,
					  &trbe_claimed);
	return ret ?: devm_add_action_or_reset(device->dev, trbe_free_irq, trbe);
}

const struct cs_kind cs_trbe_kind = {
	.name = "trbe",
	.probe = trbe_probe,
};
