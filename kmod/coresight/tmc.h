/* SPDX-License-Identifier: GPL-2.0 */
/* The Trace Memory Controller, which is built as an ETB, an ETF or an ETR. */
#ifndef CS_TMC_H
#define CS_TMC_H

#include "device.h"

#define TMC_RSZ 0x004
#define TMC_STS 0x00c
#define TMC_RRD 0x010
#define TMC_RRP 0x014
#define TMC_RWP 0x018
#define TMC_CTL 0x020
#define TMC_MODE 0x028
#define TMC_BUFWM 0x034
#define TMC_RRPHI 0x038
#define TMC_RWPHI 0x03c
#define TMC_AXICTL 0x110
#define TMC_DBALO 0x118
#define TMC_DBAHI 0x11c

#define STS_FULL BIT(0)
#define STS_TMCREADY BIT(2)
#define STS_MEMERR BIT(5)

#define MODE_CIRCULAR_BUFFER 0
#define MODE_HARDWARE_FIFO 2

extern const struct cs_kind cs_etf_kind, cs_tmc_etb_kind, cs_etr_kind;

int cs_etf_enable(struct cs_device *etf);
void cs_etf_disable(struct cs_device *etf);

/* Needs the TMC disabled, and its other registers programmed. */
void tmc_start(struct cs_device *tmc, u32 mode);
/* Flushes all upstream trace, writes it out, and stops. The pointers are then valid. */
int tmc_flush_and_stop(struct cs_device *tmc);
/* Works in any state, but loses the trace that is in flight. */
int tmc_disable(struct cs_device *tmc);

#endif
