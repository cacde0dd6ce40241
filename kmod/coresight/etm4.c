// SPDX-License-Identifier: GPL-2.0
/*
 * An ETMv4 trace unit with memory-mapped registers. It is programmed once and stays unlocked, so
 * that a context switch costs one write and one read.
 */
#include <linux/bitfield.h>
#include <linux/of.h>

#include "device.h"
#include "etm4-regs.h"
#include "trf.h"

/* IDs from 0x70 are reserved, and firmware tends to give the lowest to other kinds of source. */
#define TRACE_ID_FIRST 0x10
#define TRACE_ID_LAST 0x6f

struct etm4 {
	struct tt_source source;
	struct cs_device *device;
	/* On some Qualcomm chips a request to stay powered keeps the CPU from sleeping. */
	bool skip_power_up;
};

static const struct etm4_option {
	u32 flag;
	u32 trcidr0;
	u32 trcconfigr;
	const char *name;
} etm4_options[] = {
	{ TRACETOOL_TRACE_TIMESTAMPS, TRCIDR0_TSSIZE, TRCCONFIGR_TS, "timestamps" },
	{ TRACETOOL_TRACE_CYCLES, TRCIDR0_TRCCCI, TRCCONFIGR_CCI, "cycle counts" },
	{ TRACETOOL_TRACE_RETURN_STACK, TRCIDR0_RETSTACK, TRCCONFIGR_RS, "return stack" },
};

static struct etm4 *to_etm4(struct tt_source *source)
{
	return container_of(source, struct etm4, source);
}

static int etm4_start(struct tt_source *source)
{
	struct cs_device *etm = to_etm4(source)->device;
	int ret;

	cs_write(etm, TRCPRGCTLR, TRCPRGCTLR_EN);
	ret = cs_wait(etm, TRCSTATR, TRCSTATR_IDLE, 0);
	/* No later instruction may run ahead of the unit. */
	dsb(sy);
	isb();
	return ret;
}

static int etm4_stop(struct tt_source *source)
{
	const u32 stopped = TRCSTATR_IDLE | TRCSTATR_PMSTABLE;
	struct cs_device *etm = to_etm4(source)->device;

	/* Every earlier instruction has to be complete, and known to the unit. */
	dsb(sy);
	isb();
	tsb_csync();
	cs_write(etm, TRCPRGCTLR, 0);
	return cs_wait(etm, TRCSTATR, stopped, stopped);
}

/*
 * A kernel with PID_IN_CONTEXTIDR does this too, but not when exec changes a thread's ID. At EL2
 * the write goes to CONTEXTIDR_EL2. The return to user space synchronizes it.
 */
static void etm4_set_thread(struct tt_source *source, pid_t tid)
{
	write_sysreg(tid, contextidr_el1);
}

static void etm4_describe(struct cs_device *etm, struct tracetool_source *record)
{
	*record = (struct tracetool_source){
		.header.flags = TRACETOOL_SOURCE_FORMATTED,
		.cpu = etm->cpu,
		.trace_id = TRACE_ID_FIRST + etm->cpu,
		.protocol = TRACETOOL_PROTOCOL_ETMV4,
		.trcconfigr = TRCCONFIGR_RES1,
		.trcidr0 = cs_read(etm, TRCIDR0),
		.trcidr1 = cs_read(etm, TRCIDR1),
		.trcidr2 = cs_read(etm, TRCIDR2),
		.trcidr8 = cs_read(etm, TRCIDR8),
		.trcdevarch = cs_read(etm, TRCDEVARCH),
		.trcauthstatus = cs_read(etm, TRCAUTHSTATUS),
	};
}

static void etm4_choose_tid_field(struct tracetool_source *record)
{
	u32 trcidr2 = record->trcidr2;

	if (!is_kernel_in_hyp_mode()) {
		if (FIELD_GET(TRCIDR2_CIDSIZE, trcidr2) == sizeof(pid_t)) {
			record->trcconfigr |= TRCCONFIGR_CID;
			record->tid_field = TRACETOOL_TID_IN_CONTEXT_ID;
		}
	} else if (FIELD_GET(TRCIDR2_VMIDSIZE, trcidr2) == sizeof(pid_t) &&
		   FIELD_GET(TRCIDR2_VMIDOPT, trcidr2)) {
		record->trcconfigr |= TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT;
		record->tid_field = TRACETOOL_TID_IN_VMID;
	}
}

static int etm4_configure(struct tracetool_source *record, u32 flags, struct tt_error *err)
{
	if (FIELD_GET(TRCAUTHSTATUS_NSNID, record->trcauthstatus) == NSNID_DISABLED)
		return tt_fail(
			err, -ENODEV,
			"the chip forbids trace on CPU %u: enable non-invasive debug (NIDEN) in its firmware",
			record->cpu);

	for (size_t i = 0; i < ARRAY_SIZE(etm4_options); i++) {
		const struct etm4_option *option = &etm4_options[i];

		if (!(flags & option->flag))
			continue;
		if (!(record->trcidr0 & option->trcidr0))
			return tt_fail(
				err, -EOPNOTSUPP,
				"the trace unit of CPU %u has no %s: capture without that option",
				record->cpu, option->name);
		record->trcconfigr |= option->trcconfigr;
	}
	etm4_choose_tid_field(record);
	return 0;
}

/* Everything at Non-secure EL0, and nothing else. */
static void etm4_program_view(struct cs_device *etm, u32 trcidr3)
{
	u32 secure = FIELD_GET(TRCIDR3_EXLEVEL_S, trcidr3);
	u32 non_secure = FIELD_GET(TRCIDR3_EXLEVEL_NS, trcidr3) & ~EXLEVEL_EL0;
	u32 trcidr4 = cs_read(etm, TRCIDR4);

	cs_write(etm, TRCVICTLR,
		 TRCVICTLR_EVENT_ALWAYS | TRCVICTLR_SSSTATUS |
			 FIELD_PREP(TRCVICTLR_EXLEVEL_S, secure) |
			 FIELD_PREP(TRCVICTLR_EXLEVEL_NS, non_secure));
	if (trcidr4 & TRCIDR4_NUMACPAIRS) {
		cs_write(etm, TRCVIIECTLR, 0);
		cs_write(etm, TRCVISSCTLR, 0);
	}
	if (trcidr4 & TRCIDR4_NUMPC)
		cs_write(etm, TRCVIPCSSCTLR, 0);
}

/* Most registers reset to unknown values. Resources that nothing selects can keep theirs. */
static void etm4_program(struct cs_device *etm, const struct tracetool_source *record,
			 u32 cycle_threshold)
{
	u32 trcidr3 = cs_read(etm, TRCIDR3);

	if (trcidr3 & TRCIDR3_NUMPROC)
		cs_write(etm, TRCPROCSELR, 0);
	cs_write(etm, TRCCONFIGR, record->trcconfigr);
	cs_write(etm, TRCTRACEIDR, record->trace_id);
	cs_write(etm, TRCAUXCTLR, 0);
	cs_write(etm, TRCEVENTCTL0R, 0);
	cs_write(etm, TRCEVENTCTL1R, 0);
	if (trcidr3 & TRCIDR3_STALLCTL)
		cs_write(etm, TRCSTALLCTLR, 0);
	if (!(trcidr3 & TRCIDR3_SYNCPR))
		cs_write(etm, TRCSYNCPR, TRCSYNCPR_4096_BYTES);
	if (record->trcidr0 & TRCIDR0_TSSIZE)
		cs_write(etm, TRCTSCTLR, 0);
	if (record->trcidr0 & TRCIDR0_TRCBB)
		cs_write(etm, TRCBBCTLR, 0);
	if (record->trcidr0 & TRCIDR0_TRCCCI)
		cs_write(etm, TRCCCCTLR,
			 max_t(u32, cycle_threshold, FIELD_GET(TRCIDR3_CCITMIN, trcidr3)));
	etm4_program_view(etm, trcidr3);
}

static void etm4_keep_powered(struct etm4 *etm4, bool on)
{
	if (!etm4->skip_power_up)
		cs_write(etm4->device, TRCPDCR, on ? TRCPDCR_PU : 0);
}

/* Power-up sets both locks. Behind the OS lock, the trace registers answer with a bus error. */
static void etm4_unlock(struct cs_device *etm)
{
	cs_unlock(etm);
	cs_write(etm, TRCOSLAR, 0);
	isb();
}

static int etm4_prepare(struct etm4 *etm4, const struct tt_trace_options *options,
			struct tracetool_source *record, struct tt_error *err)
{
	int ret;

	if (etm4_stop(&etm4->source))
		return cs_fail_timeout(etm4->device, err);
	etm4_describe(etm4->device, record);
	ret = etm4_configure(record, options->flags, err);
	if (ret)
		return ret;
	etm4_program(etm4->device, record, options->cycle_threshold);
	etm4_keep_powered(etm4, true);
	trf_allow_user();
	return 0;
}

static int etm4_claim(struct tt_source *source, const struct tt_trace_options *options,
		      struct tracetool_source *record, struct tt_error *err)
{
	struct cs_device *etm = to_etm4(source)->device;
	int ret;

	if (FIELD_GET(TRCDEVARCH_ARCHID, cs_read(etm, TRCDEVARCH)) != ARCHID_ETMV4)
		return tt_fail(err, -ENODEV, "%s is not an ETMv4: correct the device tree",
			       dev_name(etm->dev));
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

	trf_prohibit();
	etm4_unlock(etm);
	/* After a loss of power it may have become a debugger's. */
	if (!cs_claim(etm, NULL)) {
		cs_write(etm, TRCPRGCTLR, 0);
		etm4_keep_powered(to_etm4(source), false);
	}
	cs_disclaim(etm);
	cs_lock(etm);
}

static const struct tt_source_ops etm4_ops = {
	.claim = etm4_claim,
	.release = etm4_release,
	.start = etm4_start,
	.stop = etm4_stop,
	.set_thread = etm4_set_thread,
};

/* It reads no register: the unit's CPU may be asleep or offline. */
static int etm4_probe(struct cs_device *etm)
{
	struct device_node *node = of_parse_phandle(etm->dev->of_node, "cpu", 0);
	int cpu = node ? of_cpu_node_to_id(node) : -ENODEV;
	struct etm4 *etm4;

	of_node_put(node);
	if (cpu < 0 || TRACE_ID_FIRST + cpu > TRACE_ID_LAST)
		return -ENODEV;
	etm4 = devm_kzalloc(etm->dev, sizeof(*etm4), GFP_KERNEL);
	if (!etm4)
		return -ENOMEM;
	etm4->source.ops = &etm4_ops;
	etm4->device = etm;
	etm4->skip_power_up = of_property_read_bool(etm->dev->of_node, "qcom,skip-power-up");
	etm->source = &etm4->source;
	etm->cpu = cpu;
	return 0;
}

const struct cs_kind cs_etm4_kind = {
	.probe = etm4_probe,
};
