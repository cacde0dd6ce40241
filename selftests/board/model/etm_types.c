// SPDX-License-Identifier: GPL-2.0
/* The kinds of trace unit: which registers they have, and how they identify themselves. */
#include "qemu/osdep.h"

#include "etm.h"
#include "fault.h"

/* A Cortex-A57's ETM, as a Juno board shows it. The others have the same resources. */
#define ETM_IDR0 0x28000ea1
#define ETM_IDR1 0x4100f403
#define ETM_IDR2 0x00000488
#define ETM_IDR3 0x0d7b0004
#define ETM_IDR4 0x11170004
#define ETM_IDR5 0x28c7081e
#define ETM_DEVARCH 0x47704a13
#define ETM_AUTHSTATUS 0xcc

/* From ETMv4.1 the VMID has 32 bits and can be CONTEXTIDR_EL2. In ETE it always is. */
#define ETM41_IDR2 0x20001088
#define ETE_IDR1 0x4100fff0
#define ETE_IDR2 0x40001088
#define ETE_DEVARCH 0x47705a13

#define PART_CORTEX_A53 0x95d
#define PART_CORTEX_A57 0x95e
#define PART_NEOVERSE_N1 0xd0c

static const struct register_info etm_registers[] = {
	REGISTER(TRCPRGCTLR, 0),
	REGISTER(TRCPROCSELR, REG_WHEN_IDLE | REG_ETM4_ONLY),
	REGISTER(TRCSTATR, REG_READ_ONLY),
	REGISTER(TRCCONFIGR, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCAUXCTLR, REG_WHEN_IDLE),
	REGISTER(TRCEVENTCTL0R, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCEVENTCTL1R, REG_WHEN_IDLE | REG_REQUIRED),
	REGISTER(TRCRSR, REG_WHEN_IDLE | REG_ETE_ONLY),
	REGISTER(TRCSTALLCTLR, REG_WHEN_IDLE),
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
	REGISTER_ARRAY("TRCEXTINSELRn", TRCEXTINSELR1, 3, REG_WHEN_IDLE | REG_ETE_ONLY),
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
	REGISTER(TRCOSLAR, REG_ETM4_ONLY | REG_LOCK_QUIET | REG_SHARED),
	REGISTER(TRCOSLSR, REG_READ_ONLY),
	REGISTER(TRCPDCR, REG_MEMORY_ONLY),
	REGISTER_ARRAY("TRCACVRn", TRCACVR0, ETM_ADDRESS_COMPARATORS, REG_WHEN_IDLE | REG_WIDE),
	REGISTER_ARRAY("TRCACATRn", TRCACATR0, ETM_ADDRESS_COMPARATORS, REG_WHEN_IDLE | REG_WIDE),
	REGISTER(TRCCIDCVR0, REG_WHEN_IDLE | REG_WIDE),
	REGISTER(TRCVMIDCVR0, REG_WHEN_IDLE | REG_WIDE),
	REGISTER(TRCCIDCCTLR0, REG_WHEN_IDLE),
	REGISTER(TRCVMIDCCTLR0, REG_WHEN_IDLE),
	REGISTER_ARRAY("TRCCLAIMSET", CS_CLAIMSET, 1, REG_SHARED),
	REGISTER_ARRAY("TRCCLAIMCLR", CS_CLAIMCLR, 1, REG_SHARED),
	REGISTER_ARRAY("TRCAUTHSTATUS", CS_AUTHSTATUS, 1, REG_READ_ONLY),
	REGISTER_ARRAY("TRCDEVARCH", CS_DEVARCH, 1, REG_READ_ONLY),
	REGISTER_ARRAY("TRCDEVID", CS_DEVID, 1, REG_READ_ONLY),
	{},
};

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
}

static void etm_revise(struct component *etm, unsigned int minor)
{
	REG(etm, TRCIDR1) = deposit32(ETM_IDR1, 4, 4, minor);
	REG(etm, TRCIDR2) = ETM41_IDR2;
	REG(etm, CS_DEVARCH) = deposit32(ETM_DEVARCH, 16, 4, minor);
}

void etm_become_neoverse(struct component *etm)
{
	etm_revise(etm, 2);
	component_identify_part(etm, PART_NEOVERSE_N1);
}

/* It also stands for the units that cannot stall their CPU. */
static void sysreg_etm_reset(struct component *etm)
{
	etm_reset(etm);
	etm_revise(etm, 4);
	REG(etm, TRCIDR3) &= ~(TRCIDR3_STALLCTL | TRCIDR3_SYSSTALL);
}

static void ete_reset(struct component *ete)
{
	etm_reset(ete);
	REG(ete, TRCIDR1) = ETE_IDR1;
	REG(ete, TRCIDR2) = ETE_IDR2;
	REG(ete, CS_DEVARCH) = ETE_DEVARCH;
}

#define ETM_TYPE(binding, number, how)                                                             \
	{                                                                                          \
		.compatible = (binding), .size = sizeof(struct etm), .part = (number),             \
		.devtype = DEVTYPE_CPU_SOURCE,                                                     \
		.faults = BIT(FAULT_OVERFLOW) | BIT(FAULT_POWER_DOWN), .registers = etm_registers, \
		.idle_rule = "clear TRCPRGCTLR.EN and wait for TRCSTATR.IDLE", .reset = (how),     \
		.is_idle = etm_is_idle, .read = etm_read, .write = etm_write,                      \
	}

const struct component_type etm_type = ETM_TYPE("arm,coresight-etm4x", PART_CORTEX_A57, etm_reset);
const struct component_type a53_etm_type =
	ETM_TYPE("arm,coresight-etm4x", PART_CORTEX_A53, etm_reset);
const struct component_type sysreg_etm_type =
	ETM_TYPE("arm,coresight-etm4x-sysreg", 0, sysreg_etm_reset);
const struct component_type ete_type = ETM_TYPE("arm,embedded-trace-extension", 0, ete_reset);
