// SPDX-License-Identifier: GPL-2.0
/*
 * Programs what an ETMv4 or ETE trace unit traces. Accessing a system register that the unit lacks
 * is undefined, so each optional one is first checked in the ID registers.
 */
#include <linux/bitfield.h>

#include "etm4-config.h"
#include "etm4-regs.h"
#include "trf.h"

#define TIMESTAMP_CYCLES 256
#define TIMESTAMP_RESOURCE 2 /* the first that can be programmed */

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

static void etm4_describe(struct cs_device *etm, struct tracetool_source *record)
{
	*record = (struct tracetool_source){
		.cpu = etm->cpu,
		.trace_id = CS_TRACE_ID_FIRST + etm->cpu % CS_TRACE_ID_COUNT,
		.protocol = etm->kind == &cs_ete_kind ? TRACETOOL_PROTOCOL_ETE :
							TRACETOOL_PROTOCOL_ETMV4,
		.trcconfigr = TRCCONFIGR_RES1,
		.trcidr0 = cs_unit_read(etm, TRCIDR0),
		.trcidr1 = cs_unit_read(etm, TRCIDR1),
		.trcidr2 = cs_unit_read(etm, TRCIDR2),
		.trcidr8 = cs_unit_read(etm, TRCIDR8),
		.trcdevarch = cs_unit_read(etm, TRCDEVARCH),
		.trcauthstatus = cs_unit_read(etm, TRCAUTHSTATUS),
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

static int etm4_choose_options(struct tracetool_source *record, u32 flags, struct tt_error *err)
{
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

static int etm4_check(struct cs_device *etm, const struct tt_trace_options *options,
		      struct tt_error *err)
{
	u32 ranges = FIELD_GET(TRCIDR4_NUMACPAIRS, cs_unit_read(etm, TRCIDR4));

	/* With FEAT_TRF, TRFCR controls trace, and the authentication signals do not apply. */
	if (!trf_is_present() &&
	    FIELD_GET(TRCAUTHSTATUS_NSNID, cs_unit_read(etm, TRCAUTHSTATUS)) == NSNID_DISABLED)
		return tt_fail(
			err, -ENODEV,
			"the chip does not allow trace on CPU %u: enable non-invasive debug (NIDEN) in its firmware",
			etm->cpu);
	if (options->range_count > ranges)
		return tt_fail(
			err, -EOPNOTSUPP,
			"the trace unit of CPU %u can filter %u address ranges, not %u: give fewer filters",
			etm->cpu, ranges, options->range_count);
	return 0;
}

#define COMPARATOR_CASE(n)                                      \
	case n:                                                 \
		write_sysreg_s(address, CS_SYSREG(TRCACVR(n))); \
		write_sysreg_s(access, CS_SYSREG(TRCACATR(n))); \
		break

static void etm4_set_comparator(struct cs_device *etm, unsigned int n, u64 address, u64 access)
{
	if (etm->base) {
		writeq_relaxed(address, etm->base + TRCACVR(n));
		writeq_relaxed(access, etm->base + TRCACATR(n));
		return;
	}
	switch (n) {
		COMPARATOR_CASE(0);
		COMPARATOR_CASE(1);
		COMPARATOR_CASE(2);
		COMPARATOR_CASE(3);
		COMPARATOR_CASE(4);
		COMPARATOR_CASE(5);
		COMPARATOR_CASE(6);
		COMPARATOR_CASE(7);
		COMPARATOR_CASE(8);
		COMPARATOR_CASE(9);
		COMPARATOR_CASE(10);
		COMPARATOR_CASE(11);
		COMPARATOR_CASE(12);
		COMPARATOR_CASE(13);
		COMPARATOR_CASE(14);
		COMPARATOR_CASE(15);
	}
}

void cs_etm4_set_ranges(struct cs_device *etm, const struct tt_range *ranges, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		const struct tt_range *range = &ranges[i];
		bool empty = range->start >= range->end;
		/* Match at every exception level that is traced. */
		u64 access = FIELD_PREP(TRCACATR_EXLEVEL,
					FIELD_GET(TRCVICTLR_EXLEVEL, cs_unit_read(etm, TRCVICTLR)));

		/* The end address is inclusive. An empty range is set to address zero. */
		etm4_set_comparator(etm, 2 * i, empty ? 0 : range->start, access);
		etm4_set_comparator(etm, 2 * i + 1, empty ? 0 : range->end - 1, access);
	}
	isb();
}

/* Traces Non-secure EL0, and the kernel's own exception level if that was requested. */
static void etm4_program_view(struct cs_device *etm, const struct tt_trace_options *options)
{
	u32 excluded = FIELD_GET(TRCIDR3_EXLEVEL, cs_unit_read(etm, TRCIDR3)) & ~EXLEVEL_NS_EL0;
	u32 trcidr4 = cs_unit_read(etm, TRCIDR4);

	if (options->kernel)
		excluded &= ~(is_kernel_in_hyp_mode() ? EXLEVEL_NS_EL2 : EXLEVEL_NS_EL1);
	cs_unit_write(etm, TRCVICTLR,
		      TRCVICTLR_EVENT_ALWAYS | TRCVICTLR_SSSTATUS |
			      FIELD_PREP(TRCVICTLR_EXLEVEL, excluded));
	if (trcidr4 & TRCIDR4_NUMACPAIRS) {
		cs_unit_write(etm, TRCVIIECTLR, BIT(options->range_count) - 1);
		cs_unit_write(etm, TRCVISSCTLR, 0);
	}
	if (trcidr4 & TRCIDR4_NUMPC)
		cs_unit_write(etm, TRCVIPCSSCTLR, 0);
}

static u32 etm4_stall_control(u32 trcidr3, const struct tt_trace_options *options)
{
	if (!options->stall || !(trcidr3 & TRCIDR3_SYSSTALL))
		return 0;
	return TRCSTALLCTLR_ISTALL | TRCSTALLCTLR_LEVEL_MAX |
	       (trcidr3 & TRCIDR3_NOOVERFLOW ? TRCSTALLCTLR_NOOVERFLOW : 0);
}

static bool etm4_has_events(struct cs_device *etm)
{
	return FIELD_GET(TRCIDR1_TRCARCH, cs_unit_read(etm, TRCIDR1)) < TRCARCH_4_3 ||
	       (cs_unit_read(etm, TRCIDR4) & TRCIDR4_NUMRSPAIR);
}

/*
 * Returns the event that asks for timestamps, or zero for none. They come at exceptions and syncs
 * anyway, but filtered code may have neither, so there a counter asks for them too.
 */
static u32 etm4_timestamp_event(struct cs_device *etm, const struct tt_trace_options *options)
{
	u32 trcidr5 = cs_unit_read(etm, TRCIDR5);

	if (!options->range_count || !(options->flags & TRACETOOL_TRACE_TIMESTAMPS) ||
	    !(trcidr5 & TRCIDR5_NUMCNTR) || !(cs_unit_read(etm, TRCIDR4) & TRCIDR4_NUMRSPAIR))
		return 0;
	cs_unit_write(etm, TRCCNTRLDVR0, TIMESTAMP_CYCLES - 1);
	if (!(trcidr5 & TRCIDR5_REDFUNCNTR)) {
		cs_unit_write(etm, TRCCNTVR0, TIMESTAMP_CYCLES - 1);
		cs_unit_write(etm, TRCCNTCTLR0, TRCCNTCTLR_RLDSELF | TRCCNTCTLR_COUNT_ALWAYS);
	}
	cs_unit_write(etm, TRCRSCTLR(TIMESTAMP_RESOURCE), TRCRSCTLR_COUNTER0_AT_ZERO);
	return TIMESTAMP_RESOURCE;
}

/* Most registers reset to unknown values. Resources that nothing selects need no programming. */
static void etm4_program(struct cs_device *etm, const struct tracetool_source *record,
			 const struct tt_trace_options *options)
{
	u32 timestamp_event = etm4_timestamp_event(etm, options);
	u32 trcidr3 = cs_unit_read(etm, TRCIDR3);

	if (trcidr3 & TRCIDR3_NUMPROC)
		cs_unit_write(etm, TRCPROCSELR, 0);
	cs_unit_write(etm, TRCCONFIGR, record->trcconfigr);
	cs_unit_write(etm, TRCTRACEIDR, record->trace_id);
	cs_unit_write(etm, TRCAUXCTLR, 0);
	if (etm4_has_events(etm))
		cs_unit_write(etm, TRCEVENTCTL0R, 0);
	cs_unit_write(etm, TRCEVENTCTL1R, 0);
	if (trcidr3 & TRCIDR3_STALLCTL)
		cs_unit_write(etm, TRCSTALLCTLR, etm4_stall_control(trcidr3, options));
	if (!(trcidr3 & TRCIDR3_SYNCPR))
		cs_unit_write(etm, TRCSYNCPR, TRCSYNCPR_4096_BYTES);
	if (record->trcidr0 & TRCIDR0_TSSIZE)
		cs_unit_write(etm, TRCTSCTLR, timestamp_event);
	if (record->trcidr0 & TRCIDR0_TRCBB)
		cs_unit_write(etm, TRCBBCTLR, 0);
	if (record->trcidr0 & TRCIDR0_TRCCCI)
		cs_unit_write(
			etm, TRCCCCTLR,
			max_t(u32, options->cycle_threshold, FIELD_GET(TRCIDR3_CCITMIN, trcidr3)));
	etm4_program_view(etm, options);
}

int cs_etm4_configure(struct cs_device *etm, const struct tt_trace_options *options,
		      struct tracetool_source *record, struct tt_error *err)
{
	int ret;

	etm4_describe(etm, record);
	ret = etm4_check(etm, options, err) ?: etm4_choose_options(record, options->flags, err);
	if (!ret)
		etm4_program(etm, record, options);
	return ret;
}
