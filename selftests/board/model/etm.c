// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/timer.h"

#include "etm.h"
#include "etm_config.h"
#include "etm_registers.h"
#include "violation.h"

/* A Cortex-A57's ETM, as a Juno board shows it. */
#define ETM_IDR0 0x28000ea1
#define ETM_IDR1 0x4100f403
#define ETM_IDR2 0x00000488
#define ETM_IDR3 0x0d7b0004
#define ETM_IDR4 0x11170004
#define ETM_IDR5 0x28c7081e
#define ETM_DEVARCH 0x47704a13
#define ETM_AUTHSTATUS 0xcc

/* ETE has the same resources, with a 32-bit VMID that is CONTEXTIDR_EL2. */
#define ETE_IDR1 0x4100fff0
#define ETE_IDR2 0x40001088
#define ETE_DEVARCH 0x47705a13

#define TRFCR_E0TRE BIT(0)
#define TRFCR_E1TRE BIT(1)

int etm_running_count;

static const struct register_info etm_registers[] = {
	REGISTER(TRCPRGCTLR, 0),
	REGISTER(TRCPROCSELR, REG_WHEN_IDLE | REG_MEMORY_ONLY),
	REGISTER(TRCSTATR, REG_READ_ONLY),
	REGISTER(TRCCONFIGR, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCAUXCTLR, REG_WHEN_IDLE),
	REGISTER(TRCEVENTCTL0R, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCEVENTCTL1R, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCRSR, REG_WHEN_IDLE | REG_SYSTEM_ONLY),
	REGISTER(TRCSTALLCTLR, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCTSCTLR, REG_WHEN_IDLE),
	REGISTER(TRCSYNCPR, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCCCCTLR, REG_WHEN_IDLE),
	REGISTER(TRCBBCTLR, REG_WHEN_IDLE),
	REGISTER(TRCTRACEIDR, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCVICTLR, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCVIIECTLR, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCVISSCTLR, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER_ARRAY("TRCSEQEVRn", TRCSEQEVR0, 3, REG_WHEN_IDLE),
	REGISTER(TRCSEQRSTEVR, REG_WHEN_IDLE),
	REGISTER(TRCSEQSTR, REG_WHEN_IDLE),
	REGISTER(TRCEXTINSELR0, REG_WHEN_IDLE),
	REGISTER_ARRAY("TRCEXTINSELRn", TRCEXTINSELR1, 3, REG_WHEN_IDLE | REG_SYSTEM_ONLY),
	REGISTER_ARRAY("TRCCNTRLDVRn", TRCCNTRLDVR0, ETM_COUNTERS, REG_WHEN_IDLE),
	REGISTER_ARRAY("TRCCNTCTLRn", TRCCNTCTLR0, ETM_COUNTERS, REG_WHEN_IDLE),
	REGISTER_ARRAY("TRCCNTVRn", TRCCNTVR0, ETM_COUNTERS, REG_WHEN_IDLE),
	REGISTER_ARRAY("TRCIDRn", TRCIDR8, 6, REG_READ_ONLY),
	REGISTER(TRCIMSPEC0, REG_WHEN_IDLE),
	REGISTER_ARRAY("TRCIDRn", TRCIDR0, 8, REG_READ_ONLY),
	REGISTER_ARRAY("TRCRSCTLRn", TRCRSCTLR2, ETM_RESOURCE_SELECTORS - 2, REG_WHEN_IDLE),
	REGISTER(TRCSSCCR0, REG_WHEN_IDLE),
	REGISTER(TRCSSCSR0, REG_WHEN_IDLE),
	/* Linux writes this before it clears the software lock, and again after. */
	REGISTER(TRCOSLAR, REG_MEMORY_ONLY | REG_LOCK_QUIET),
	REGISTER(TRCOSLSR, REG_READ_ONLY),
	REGISTER(TRCPDCR, REG_MEMORY_ONLY),
	REGISTER_ARRAY("TRCACVRn", TRCACVR0, ETM_ADDRESS_COMPARATORS, REG_WHEN_IDLE | REG_WIDE),
	REGISTER_ARRAY("TRCACATRn", TRCACATR0, ETM_ADDRESS_COMPARATORS, REG_WHEN_IDLE | REG_WIDE),
	REGISTER(TRCCIDCVR0, REG_WHEN_IDLE | REG_WIDE),
	REGISTER(TRCVMIDCVR0, REG_WHEN_IDLE | REG_WIDE),
	REGISTER(TRCCIDCCTLR0, REG_WHEN_IDLE),
	REGISTER(TRCVMIDCCTLR0, REG_WHEN_IDLE),
	REGISTER_ARRAY("TRCCLAIMSET", CS_CLAIMSET, 1, 0),
	REGISTER_ARRAY("TRCCLAIMCLR", CS_CLAIMCLR, 1, 0),
	REGISTER_ARRAY("TRCAUTHSTATUS", CS_AUTHSTATUS, 1, REG_READ_ONLY),
	REGISTER_ARRAY("TRCDEVARCH", CS_DEVARCH, 1, REG_READ_ONLY),
	REGISTER_ARRAY("TRCDEVID", CS_DEVID, 1, REG_READ_ONLY),
	{},
};

static struct etm *to_etm(struct component *component)
{
	return container_of(component, struct etm, component);
}

static bool etm_is_ete(const struct etm *etm)
{
	return etm->component.type == &ete_type;
}

static void etm_output(struct encoder *encoder, const uint8_t *data, size_t size)
{
	struct etm *etm = container_of(encoder, struct etm, encoder);

	if (etm->trbe)
		trbe_receive(etm->trbe, data, size);
	else
		component_emit(&etm->component, etm->trace_id, data, size);
}

/* The generic timer's count. In exact mode QEMU tells the time only to I/O instructions. */
static uint64_t etm_clock(struct encoder *encoder)
{
	ARMCPU *cpu = container_of(encoder, struct etm, encoder)->cpu;
	uint32_t can_do_io = CPU(cpu)->can_do_io;
	int64_t ns;

	CPU(cpu)->can_do_io = true;
	ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	CPU(cpu)->can_do_io = can_do_io;
	return ns / gt_cntfrq_period_ns(cpu);
}

struct etm *etm_attach(struct component *component, ARMCPU *cpu)
{
	struct etm *etm = to_etm(component);

	etm->cpu = cpu;
	etm->encoder.output = etm_output;
	etm->encoder.clock = etm_clock;
	REG(component, CS_DEVAFF0) = cpu->mp_affinity | BIT(31);
	return etm;
}

bool etm_traces_level(const struct etm *etm, unsigned int el)
{
	return etm->state == ETM_ENABLED && etm->viewed_levels & BIT(el) &&
	       etm->trfcr & (el ? TRFCR_E1TRE : TRFCR_E0TRE);
}

/* ETE shares the CPU's OS Lock. */
static bool etm_is_os_locked(const struct etm *etm)
{
	if (etm_is_ete(etm))
		return etm->cpu->env.cp15.oslsr_el1 & TRCOSLSR_OSLK;
	return REG(&etm->component, TRCOSLAR) & TRCOSLAR_OSLK;
}

static void etm_enable(struct etm *etm)
{
	const struct component *component = &etm->component;
	struct encoder_config config;

	if (etm->state != ETM_IDLE)
		violation(component->name, "enabled again before TRCSTATR.IDLE was seen");
	if (etm_is_os_locked(etm))
		violation(component->name, "enabled while the OS Lock is set");
	etm_config_check(component);

	config = etm_config_encoder(component);
	config.exception_returns = !etm_is_ete(etm);
	encoder_start(&etm->encoder, &config);
	etm->viewed_levels = etm_config_viewed_levels(component);
	etm->trace_id = TRCTRACEIDR_TRACEID(REG(component, TRCTRACEIDR));
	etm->state = ETM_ENABLED;
	qatomic_inc(&etm_running_count);
}

void etm_finish_stop(struct etm *etm)
{
	if (etm->state != ETM_STOPPING)
		return;
	etm->state = ETM_DRAINED;
	qatomic_dec(&etm_running_count);
}

static void etm_switch(struct etm *etm, bool enable)
{
	/* The encoder takes no lock, because only its own CPU's thread runs it. */
	if (current_cpu != CPU(etm->cpu))
		violation(etm->component.name, "switching it from another CPU is not modelled");
	if (enable) {
		etm_enable(etm);
		return;
	}
	etm->state = ETM_STOPPING;
	if (!etm->encoder.on)
		etm_finish_stop(etm);
}

static uint32_t etm_write(struct component *component, unsigned int offset, uint32_t value)
{
	struct etm *etm = to_etm(component);

	if (offset == TRCPRGCTLR && (value ^ REG(component, TRCPRGCTLR)) & TRCPRGCTLR_EN)
		etm_switch(etm, value & TRCPRGCTLR_EN);
	if (offset == TRCOSLAR && value & TRCOSLAR_OSLK && etm->state == ETM_ENABLED)
		violation(component->name, "setting the OS Lock while enabled is not modelled");
	return value;
}

static uint32_t etm_read(struct component *component, unsigned int offset)
{
	struct etm *etm = to_etm(component);

	switch (offset) {
	case TRCSTATR:
		if (etm->state == ETM_DRAINED)
			etm->state = ETM_IDLE;
		return etm->state == ETM_IDLE ? TRCSTATR_IDLE | TRCSTATR_PMSTABLE : 0;
	case TRCOSLSR:
		return (etm_is_ete(etm) ? TRCOSLSR_OSLM_PE : TRCOSLSR_OSLM_OWN) |
		       (etm_is_os_locked(etm) ? TRCOSLSR_OSLK : 0);
	case TRCPDSR:
		return TRCPDSR_POWER | (etm_is_os_locked(etm) ? TRCPDSR_OSLK : 0);
	default:
		return REG(component, offset);
	}
}

static bool etm_is_idle(const struct component *component)
{
	return container_of(component, struct etm, component)->state == ETM_IDLE;
}

static void etm_reset(struct component *etm)
{
	REG(etm, TRCIDR0) = ETM_IDR0;
	REG(etm, TRCIDR1) = ETM_IDR1;
	REG(etm, TRCIDR2) = ETM_IDR2;
	REG(etm, TRCIDR3) = ETM_IDR3;
	REG(etm, TRCIDR4) = ETM_IDR4;
	REG(etm, TRCIDR5) = ETM_IDR5;
	REG(etm, CS_DEVARCH) = ETM_DEVARCH;
	REG(etm, CS_AUTHSTATUS) = ETM_AUTHSTATUS;
	REG(etm, TRCOSLAR) = TRCOSLAR_OSLK;
	/* Without FEAT_TRF nothing prohibits trace. */
	to_etm(etm)->trfcr = TRFCR_E0TRE | TRFCR_E1TRE;
}

static void ete_reset(struct component *ete)
{
	etm_reset(ete);
	REG(ete, TRCIDR1) = ETE_IDR1;
	REG(ete, TRCIDR2) = ETE_IDR2;
	REG(ete, CS_DEVARCH) = ETE_DEVARCH;
	to_etm(ete)->trfcr = 0;
}

#define ETM_TYPE                                                                                \
	.size = sizeof(struct etm), .part = 0x95e, .devtype = 0x13, .registers = etm_registers, \
	.idle_rule = "clear TRCPRGCTLR.EN and wait for TRCSTATR.IDLE", .is_idle = etm_is_idle,  \
	.read = etm_read, .write = etm_write

const struct component_type etm_type = {
	ETM_TYPE,
	.compatible = "arm,coresight-etm4x",
	.reset = etm_reset,
};

const struct component_type ete_type = {
	ETM_TYPE,
	.compatible = "arm,embedded-trace-extension",
	.reset = ete_reset,
};
