// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"

#include "etm_config.h"
#include "etm_registers.h"
#include "violation.h"

#define TRCCONFIGR_IMPLEMENTED                                                                 \
	(TRCCONFIGR_RES1 | TRCCONFIGR_BB | TRCCONFIGR_CCI | TRCCONFIGR_CID | TRCCONFIGR_VMID | \
	 TRCCONFIGR_TS | TRCCONFIGR_RS | TRCCONFIGR_VMIDOPT)
#define SYNC_PERIOD_MIN 8
#define SYNC_PERIOD_MAX 20
#define TRACE_ID_MAX 0x6f

/* Linux asks for a timestamp on every cycle, which silicon too serves only as it can. */
#define TIMESTAMP_PERIOD_MIN 512

static void check_initialized(const struct component *etm)
{
	uint32_t config = REG(etm, TRCCONFIGR);

	for (const struct register_info *info = etm->type->registers; info->name; info++)
		if (info->flags & REG_REQUIRED)
			component_require(etm, info->offset);
	if (REG(etm, TRCIDR3) & TRCIDR3_STALLCTL)
		component_require(etm, TRCSTALLCTLR);
	if (config & TRCCONFIGR_TS)
		component_require(etm, TRCTSCTLR);
	if (config & TRCCONFIGR_CCI)
		component_require(etm, TRCCCCTLR);
	if (config & TRCCONFIGR_BB)
		component_require(etm, TRCBBCTLR);
}

static void check_values(const struct component *etm)
{
	unsigned int id = TRCTRACEIDR_TRACEID(REG(etm, TRCTRACEIDR));
	unsigned int period = TRCSYNCPR_PERIOD(REG(etm, TRCSYNCPR));
	uint32_t config = REG(etm, TRCCONFIGR);

	if (etm->outputs[0].to && (!id || id > TRACE_ID_MAX))
		violation(etm->name, "enabled with the reserved trace ID %#x", id);
	if (period && (period < SYNC_PERIOD_MIN || period > SYNC_PERIOD_MAX))
		violation(etm->name, "enabled with the reserved TRCSYNCPR period %u", period);
	if (config & ~TRCCONFIGR_IMPLEMENTED)
		violation(etm->name, "TRCCONFIGR %#x asks for what TRCIDR0 does not offer", config);
	if (config & TRCCONFIGR_CCI &&
	    TRCCCCTLR_THRESHOLD(REG(etm, TRCCCCTLR)) < TRCIDR3_CCITMIN(REG(etm, TRCIDR3)))
		violation(etm->name, "the TRCCCCTLR threshold is below TRCIDR3.CCITMIN");
}

static void check_modelled(const struct component *etm)
{
	if (REG(etm, TRCVISSCTLR) || EVENT(REG(etm, TRCVICTLR)) > EVENT_TRUE ||
	    (REG(etm, TRCCONFIGR) & TRCCONFIGR_BB && REG(etm, TRCBBCTLR)))
		violation(etm->name,
			  "start/stop points, events and broadcast ranges are not modelled");
	if (REG(etm, TRCEVENTCTL0R))
		violation(etm->name, "event tracing is not modelled");
}

void etm_config_check(const struct component *etm)
{
	check_initialized(etm);
	check_values(etm);
	check_modelled(etm);
}

/* The one timestamp event in use: a counter that counts cycles and reloads itself. */
static unsigned int timestamp_period(const struct component *etm)
{
	unsigned int event = EVENT(REG(etm, TRCTSCTLR)), counter;
	uint32_t selector;

	if (event == EVENT_FALSE || !(REG(etm, TRCCONFIGR) & TRCCONFIGR_TS))
		return 0;
	if (event == EVENT_TRUE)
		return TIMESTAMP_PERIOD_MIN;
	selector = event < ETM_RESOURCE_SELECTORS ? REG(etm, TRCRSCTLR0 + event * 4) : 0;
	counter = ctz32(selector);
	if (TRCRSCTLR_GROUP(selector) != TRCRSCTLR_GROUP_COUNTERS || counter >= ETM_COUNTERS)
		violation(etm->name, "a timestamp event other than a counter is not modelled");
	return MAX(REG(etm, TRCCNTRLDVR0 + counter * 4) + 1, TIMESTAMP_PERIOD_MIN);
}

struct encoder_config etm_config_encoder(const struct component *etm)
{
	unsigned int period = TRCSYNCPR_PERIOD(REG(etm, TRCSYNCPR));
	uint32_t config = REG(etm, TRCCONFIGR), idr2 = REG(etm, TRCIDR2);
	uint32_t threshold = TRCCCCTLR_THRESHOLD(REG(etm, TRCCCCTLR));

	return (struct encoder_config){
		.format.context_id_size = config & TRCCONFIGR_CID ? TRCIDR2_CIDSIZE(idr2) : 0,
		.format.vmid_size = config & TRCCONFIGR_VMID ? TRCIDR2_VMIDSIZE(idr2) : 0,
		.format.cycle_threshold = config & TRCCONFIGR_CCI ? threshold : 0,
		.sync_period = period ? BIT(period) : 0,
		.timestamp_period = timestamp_period(etm),
		.timestamps = config & TRCCONFIGR_TS,
		.return_stack = config & TRCCONFIGR_RS,
		.branch_broadcast = config & TRCCONFIGR_BB,
	};
}

/* Whether the CPU waits for a filling FIFO. Level 0 is "no invasion". */
bool etm_config_stalls(const struct component *etm)
{
	uint32_t control = REG(etm, TRCSTALLCTLR);

	return REG(etm, TRCIDR3) & TRCIDR3_SYSSTALL && control & TRCSTALLCTLR_ISTALL &&
	       TRCSTALLCTLR_LEVEL(control);
}

/* Whether the VMID is CONTEXTIDR_EL2, and not the one in VTTBR_EL2. */
bool etm_config_vmid_is_context_id(const struct component *etm)
{
	unsigned int option = TRCIDR2_VMIDOPT(REG(etm, TRCIDR2));

	return option == VMIDOPT_ALWAYS ||
	       (option == VMIDOPT_SELECTABLE && REG(etm, TRCCONFIGR) & TRCCONFIGR_VMIDOPT);
}
