// SPDX-License-Identifier: GPL-2.0
/*
 * An ETMv4 or ETE trace unit, through memory-mapped or system registers. It is programmed once and
 * stays unlocked, so that a context switch only turns it on or off.
 */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/property.h>

#include "etm4-config.h"
#include "etm4-regs.h"
#include "trf.h"

struct etm4 {
	struct tt_source source;
	struct cs_device *device;
	/* The TRFCR value to set while tracing the kernel with FEAT_TRF. Otherwise zero. */
	u64 kernel_trfcr;
	bool keep_powered;
};

static struct etm4 *to_etm4(struct tt_source *source)
{
	return container_of(source, struct etm4, source);
}

/* A system register shows the effect of an earlier access only after a barrier. */
static __always_inline bool etm4_status_is(struct cs_device *etm, u32 mask, u32 value)
{
	isb();
	return (cs_unit_read(etm, TRCSTATR) & mask) == value;
}

static noinline int etm4_wait(struct cs_device *etm, u32 mask, u32 value)
{
	for (int waited = 0; waited < CS_TIMEOUT_US; waited++) {
		if (etm4_status_is(etm, mask, value))
			return 0;
		udelay(1);
	}
	return -ETIMEDOUT;
}

static int etm4_start(struct tt_source *source)
{
	struct etm4 *etm4 = to_etm4(source);
	struct cs_device *etm = etm4->device;
	int ret = 0;

	if (etm4->kernel_trfcr)
		trf_write(etm4->kernel_trfcr);
	cs_unit_write(etm, TRCPRGCTLR, TRCPRGCTLR_EN);
	if (!etm4_status_is(etm, TRCSTATR_IDLE, 0))
		ret = etm4_wait(etm, TRCSTATR_IDLE, 0);
	/* No later instruction may execute before the unit is running. */
	dsb(sy);
	isb();
	return ret;
}

/* ETE modifies TRCRSR as it runs, so it must be written before each start. */
static int ete_start(struct tt_source *source)
{
	write_sysreg_s(TRCRSR_TA, CS_SYSREG(TRCRSR));
	isb();
	return etm4_start(source);
}

static int etm4_stop(struct tt_source *source)
{
	const u32 stopped = TRCSTATR_IDLE | TRCSTATR_PMSTABLE;
	struct etm4 *etm4 = to_etm4(source);
	struct cs_device *etm = etm4->device;

	/* TSB CSYNC only works in a region where trace is prohibited. */
	if (etm4->kernel_trfcr)
		trf_write(0);
	/* Every earlier instruction has to be complete, and known to the unit. */
	dsb(sy);
	isb();
	trf_synchronize();
	cs_unit_write(etm, TRCPRGCTLR, 0);
	return etm4_status_is(etm, stopped, stopped) ? 0 : etm4_wait(etm, stopped, stopped);
}

/*
 * A kernel with PID_IN_CONTEXTIDR does this too, but not when exec changes a thread's ID. At EL2
 * the write goes to CONTEXTIDR_EL2. The return to user space synchronizes it.
 */
static void etm4_set_thread(struct tt_source *source, pid_t tid)
{
	write_sysreg(tid, contextidr_el1);
}

static void etm4_set_ranges(struct tt_source *source, const struct tt_range *ranges,
			    unsigned int count)
{
	cs_etm4_set_ranges(to_etm4(source)->device, ranges, count);
}

static void etm4_keep_powered(struct etm4 *etm4, bool on)
{
	if (etm4->keep_powered)
		cs_write(etm4->device, TRCPDCR, on ? TRCPDCR_PU : 0);
}

/* Power-up sets both locks. Behind the OS lock, the trace registers answer with a bus error. */
static void etm4_unlock(struct cs_device *etm)
{
	u32 trcoslsr;

	cs_unlock(etm);
	trcoslsr = cs_unit_read(etm, TRCOSLSR);
	if (trcoslsr & TRCOSLSR_OSLM_PE)
		write_sysreg(0, oslar_el1);
	else if (trcoslsr & TRCOSLSR_OSLM_OWN)
		cs_unit_write(etm, TRCOSLAR, 0);
	isb();
}

bool cs_etm4_cpu_has_ete(void)
{
	return cpu_has_debug_feature(ID_AA64DFR0_EL1_TraceVer_SHIFT) &&
	       FIELD_GET(TRCDEVARCH_ARCHID, read_sysreg_s(CS_SYSREG(TRCDEVARCH))) == ARCHID_ETE;
}

static int etm4_identify(struct cs_device *etm, struct tt_error *err)
{
	bool ete = etm->kind == &cs_ete_kind;

	if ((etm->base || cpu_has_debug_feature(ID_AA64DFR0_EL1_TraceVer_SHIFT)) &&
	    FIELD_GET(TRCDEVARCH_ARCHID, cs_unit_read(etm, TRCDEVARCH)) ==
		    (ete ? ARCHID_ETE : ARCHID_ETMV4))
		return 0;
	return tt_fail(err, -ENODEV, "%s is not an %s: correct the firmware's description",
		       dev_name(etm->dev), ete ? "ETE" : "ETMv4");
}

static int etm4_prepare(struct etm4 *etm4, const struct tt_trace_options *options,
			struct tracetool_source *record, struct tt_error *err)
{
	u64 trfcr = trf_value(options);
	int ret;

	if (etm4_stop(&etm4->source))
		return cs_fail_timeout(etm4->device, err);
	ret = cs_etm4_configure(etm4->device, options, record, err);
	if (ret)
		return ret;
	etm4_keep_powered(etm4, true);
	etm4->kernel_trfcr = options->kernel ? trfcr : 0;
	if (trfcr)
		trf_write(options->kernel ? 0 : trfcr);
	isb();
	return 0;
}

static int etm4_claim(struct tt_source *source, const struct tt_trace_options *options,
		      struct tracetool_source *record, struct tt_error *err)
{
	struct cs_device *etm = to_etm4(source)->device;
	int ret;

	ret = etm4_identify(etm, err);
	if (ret)
		return ret;
	etm4_unlock(etm);
	ret = cs_claim(etm, err);
	if (ret)
		goto lock;
	ret = etm4_prepare(to_etm4(source), options, record, err);
	if (ret)
		goto disclaim;
	return 0;

disclaim:
	cs_disclaim(etm);
lock:
	cs_lock(etm);
	return ret;
}

static void etm4_release(struct tt_source *source)
{
	struct cs_device *etm = to_etm4(source)->device;

	if (trf_is_present())
		trf_write(0);
	etm4_unlock(etm);
	/* A debugger may have claimed the unit after it lost power. */
	if (!cs_claim(etm, NULL)) {
		cs_unit_write(etm, TRCPRGCTLR, 0);
		etm4_keep_powered(to_etm4(source), false);
	}
	cs_disclaim(etm);
	cs_lock(etm);
}

/* Some chips power the unit down despite TRCPDCR.PU, and need it clear when they do. */
static void etm4_suspend(struct tt_source *source)
{
	etm4_keep_powered(to_etm4(source), false);
}

static const struct tt_source_ops etm4_ops = {
	.claim = etm4_claim,
	.release = etm4_release,
	.suspend = etm4_suspend,
	.set_ranges = etm4_set_ranges,
	.start = etm4_start,
	.stop = etm4_stop,
	.set_thread = etm4_set_thread,
};

static const struct tt_source_ops ete_ops = {
	.claim = etm4_claim,
	.release = etm4_release,
	.suspend = etm4_suspend,
	.set_ranges = etm4_set_ranges,
	.start = ete_start,
	.stop = etm4_stop,
	.set_thread = etm4_set_thread,
};

static int etm4_probe(struct cs_device *etm)
{
	struct etm4 *etm4 = devm_kzalloc(etm->dev, sizeof(*etm4), GFP_KERNEL);

	if (!etm4)
		return -ENOMEM;
	etm4->source.ops = etm->kind == &cs_ete_kind ? &ete_ops : &etm4_ops;
	etm4->device = etm;
	/* TRCPDCR exists only in MMIO, and on some Qualcomm chips it keeps the CPU awake. */
	etm4->keep_powered =
		etm->base && !device_property_read_bool(etm->dev, "qcom,skip-power-up");
	etm->source = &etm4->source;
	return 0;
}

const struct cs_kind cs_etm4_kind = {
	.name = "etmv4",
	.mapped = true,
	.is_source = true,
	.probe = etm4_probe,
};

const struct cs_kind cs_etm4_sysreg_kind = {
	.name = "etmv4-sysreg",
	.is_source = true,
	.probe = etm4_probe,
};

const struct cs_kind cs_ete_kind = {
	.name = "ete",
	.is_source = true,
	.probe = etm4_probe,
};
