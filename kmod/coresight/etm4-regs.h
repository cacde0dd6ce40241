/* SPDX-License-Identifier: GPL-2.0 */
/* Registers and fields of ETMv4 (Arm IHI 0064), and those that ETE adds. */
#ifndef CS_ETM4_REGS_H
#define CS_ETM4_REGS_H

#include <linux/bits.h>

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
#define TRCVIPCSSCTLR 0x08c
#define TRCCNTRLDVR0 0x140
#define TRCCNTCTLR0 0x150
#define TRCCNTVR0 0x160
#define TRCIDR8 0x180
#define TRCIDR0 0x1e0
#define TRCIDR1 0x1e4
#define TRCIDR2 0x1e8
#define TRCIDR3 0x1ec
#define TRCIDR4 0x1f0
#define TRCIDR5 0x1f4
#define TRCRSCTLR(n) (0x200 + 4 * (n))
#define TRCOSLAR 0x300
#define TRCOSLSR 0x304
#define TRCPDCR 0x310
#define TRCACVR(n) (0x400 + 8 * (n))
#define TRCACATR(n) (0x480 + 8 * (n))
#define TRCAUTHSTATUS 0xfb8
#define TRCDEVARCH 0xfbc

#define TRCPRGCTLR_EN BIT(0)

#define TRCSTATR_IDLE BIT(0)
#define TRCSTATR_PMSTABLE BIT(1)

#define TRCCONFIGR_RES1 BIT(0)
#define TRCCONFIGR_CCI BIT(4)
#define TRCCONFIGR_CID BIT(6)
#define TRCCONFIGR_VMID BIT(7)
#define TRCCONFIGR_TS BIT(11)
#define TRCCONFIGR_RS BIT(12)
#define TRCCONFIGR_VMIDOPT BIT(15)

#define TRCRSR_TA BIT(12)

#define TRCSTALLCTLR_LEVEL_MAX GENMASK(3, 2) /* the lower two bits need not exist */
#define TRCSTALLCTLR_ISTALL BIT(8)
#define TRCSTALLCTLR_NOOVERFLOW BIT(13)

#define TRCSYNCPR_4096_BYTES 12

#define TRCVICTLR_EVENT_ALWAYS 1 /* resource 1 is always true */
#define TRCVICTLR_SSSTATUS BIT(9)
#define TRCVICTLR_EXLEVEL GENMASK(23, 16) /* a set bit leaves its level out */
#define TRCACATR_EXLEVEL GENMASK(15, 8)	  /* likewise */
#define EXLEVEL_NS_EL0 BIT(4)
#define EXLEVEL_NS_EL1 BIT(5)
#define EXLEVEL_NS_EL2 BIT(6)

#define TRCCNTCTLR_COUNT_ALWAYS 1 /* on resource 1 */
#define TRCCNTCTLR_RLDSELF BIT(16)

#define TRCRSCTLR_COUNTER0_AT_ZERO (2 << 16 | BIT(0)) /* group 2, and its first member */

#define TRCIDR0_TRCBB BIT(5)
#define TRCIDR0_TRCCCI BIT(7)
#define TRCIDR0_RETSTACK BIT(9)
#define TRCIDR0_TSSIZE GENMASK(28, 24)

#define TRCIDR1_TRCARCH GENMASK(11, 4) /* major and minor; all ones in ETE */
#define TRCARCH_4_3 0x43

#define TRCIDR2_CIDSIZE GENMASK(9, 5) /* in bytes */
#define TRCIDR2_VMIDSIZE GENMASK(14, 10)
#define TRCIDR2_VMIDOPT GENMASK(30, 29)

#define TRCIDR3_CCITMIN GENMASK(11, 0)
#define TRCIDR3_NUMPROC (GENMASK(30, 28) | GENMASK(13, 12))
#define TRCIDR3_EXLEVEL GENMASK(23, 16) /* a set bit says that its level exists */
#define TRCIDR3_SYNCPR BIT(25)		/* the period is fixed */
#define TRCIDR3_STALLCTL BIT(26)
#define TRCIDR3_SYSSTALL BIT(27)
#define TRCIDR3_NOOVERFLOW BIT(31)

#define TRCIDR4_NUMACPAIRS GENMASK(3, 0)
#define TRCIDR4_NUMPC GENMASK(15, 12)
#define TRCIDR4_NUMRSPAIR GENMASK(19, 16)

#define TRCIDR5_NUMCNTR GENMASK(30, 28)
#define TRCIDR5_REDFUNCNTR BIT(31) /* counter 0 always counts cycles, and reloads itself */

#define TRCOSLSR_OSLM_OWN BIT(3) /* the unit has an OS lock */
#define TRCOSLSR_OSLM_PE BIT(4)	 /* it uses its CPU's OS lock */

#define TRCPDCR_PU BIT(3)

#define TRCAUTHSTATUS_NSNID GENMASK(3, 2)
#define NSNID_DISABLED 2

#define TRCDEVARCH_ARCHID GENMASK(15, 0)
#define ARCHID_ETMV4 0x4a13
#define ARCHID_ETE 0x5a13

#endif
