/* SPDX-License-Identifier: GPL-2.0 */
/* The trace unit's registers, by their offsets in the memory-mapped view. */
#ifndef CORESIGHT_ETM_REGISTERS_H
#define CORESIGHT_ETM_REGISTERS_H

#define TRCPRGCTLR 0x004
#define TRCPROCSELR 0x008
#define TRCSTATR 0x00c
#define TRCCONFIGR 0x010
#define TRCAUXCTLR 0x018
#define TRCEVENTCTL0R 0x020
#define TRCEVENTCTL1R 0x024
#define TRCRSR 0x028
#define TRCSTALLCTLR 0x02c
#define TRCTSCTLR 0x030
#define TRCSYNCPR 0x034
#define TRCCCCTLR 0x038
#define TRCBBCTLR 0x03c
#define TRCTRACEIDR 0x040
#define TRCVICTLR 0x080
#define TRCVIIECTLR 0x084
#define TRCVISSCTLR 0x088
#define TRCSEQEVR0 0x100
#define TRCSEQRSTEVR 0x118
#define TRCSEQSTR 0x11c
#define TRCEXTINSELR0 0x120
#define TRCEXTINSELR1 0x124
#define TRCCNTRLDVR0 0x140
#define TRCCNTCTLR0 0x150
#define TRCCNTVR0 0x160
#define TRCIDR8 0x180
#define TRCIMSPEC0 0x1c0
#define TRCIDR0 0x1e0
#define TRCIDR1 0x1e4
#define TRCIDR2 0x1e8
#define TRCIDR3 0x1ec
#define TRCIDR4 0x1f0
#define TRCIDR5 0x1f4
#define TRCRSCTLR0 0x200
#define TRCRSCTLR2 0x208
#define TRCSSCCR0 0x280
#define TRCSSCSR0 0x2a0
#define TRCOSLAR 0x300
#define TRCOSLSR 0x304
#define TRCPDCR 0x310
#define TRCPDSR 0x314
#define TRCACVR0 0x400
#define TRCACATR0 0x480
#define TRCCIDCVR0 0x600
#define TRCVMIDCVR0 0x640
#define TRCCIDCCTLR0 0x680
#define TRCVMIDCCTLR0 0x688

#define TRCPRGCTLR_EN BIT(0)
#define TRCSTATR_IDLE BIT(0)
#define TRCSTATR_PMSTABLE BIT(1)
#define TRCCONFIGR_BB BIT(3)
#define TRCCONFIGR_CCI BIT(4)
#define TRCCONFIGR_CID BIT(6)
#define TRCCONFIGR_VMID BIT(7)
#define TRCCONFIGR_TS BIT(11)
#define TRCCONFIGR_RS BIT(12)
#define TRCCONFIGR_VMIDOPT BIT(15)
#define TRCCONFIGR_RES1 BIT(0)
#define TRCSTALLCTLR_LEVEL(value) extract32(value, 2, 2) /* the two bits that are implemented */
#define TRCSTALLCTLR_ISTALL BIT(8)
#define TRCSYNCPR_PERIOD(value) extract32(value, 0, 5)
#define TRCCCCTLR_THRESHOLD(value) extract32(value, 0, 12)
#define TRCTRACEIDR_TRACEID(value) extract32(value, 0, 7)
#define TRCVICTLR_SSSTATUS BIT(9)
#define TRCVICTLR_EXLEVEL_NS(value) extract32(value, 20, 3)
#define TRCVIIECTLR_INCLUDE(value) extract32(value, 0, 8)
#define TRCVIIECTLR_EXCLUDE(value) extract32(value, 16, 8)
#define TRCACATR_EXLEVEL MAKE_64BIT_MASK(8, 8)
#define TRCACATR_EXLEVEL_NS(value) extract64(value, 12, 3)
#define TRCIDR2_CIDSIZE(value) extract32(value, 5, 5)
#define TRCIDR2_VMIDSIZE(value) extract32(value, 10, 5)
#define TRCIDR2_VMIDOPT(value) extract32(value, 29, 2)
#define VMIDOPT_SELECTABLE 1
#define VMIDOPT_ALWAYS 2
#define TRCIDR3_CCITMIN(value) extract32(value, 0, 12)
#define TRCIDR3_STALLCTL BIT(26)
#define TRCIDR3_SYSSTALL BIT(27)
#define TRCRSCTLR_GROUP(value) extract32(value, 16, 4)
#define TRCRSCTLR_GROUP_COUNTERS 2
#define TRCOSLAR_OSLK BIT(0)
#define TRCOSLSR_OSLK BIT(1)
#define TRCOSLSR_OSLM_OWN BIT(3)
#define TRCOSLSR_OSLM_PE BIT(4)
#define TRCPDCR_PU BIT(3)
#define TRCPDSR_POWER BIT(0)
#define TRCPDSR_STICKYPD BIT(1)
#define TRCPDSR_OSLK BIT(5)

/* An event field names a resource selector, of which the first two are constant. */
#define EVENT(value) extract32(value, 0, 8)
#define EVENT_FALSE 0
#define EVENT_TRUE 1

/* What TRCIDR4 and TRCIDR5 announce. */
#define ETM_ADDRESS_PAIRS 4
#define ETM_ADDRESS_COMPARATORS (2 * ETM_ADDRESS_PAIRS)
#define ETM_COUNTERS 2
#define ETM_RESOURCE_SELECTORS 16

#endif
