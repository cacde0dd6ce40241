// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>

#include "tmc.h"

#define CTL_TRACECAPTEN BIT(0)

#define FFCR_ENFT BIT(0)
#define FFCR_ENTI BIT(1)
#define FFCR_FLUSHMAN BIT(6)
#define FFCR_STOPONFL BIT(12)
/* Frames, and no flush or stop on a trigger: only we decide where a segment ends. */
#define FFCR_RUNNING (FFCR_ENFT | FFCR_ENTI)

#define DEVID_CONFIGTYPE GENMASK(7, 6)
#define CONFIGTYPE_ETR 1
#define CONFIGTYPE_ETF 2

void tmc_start(struct cs_device *tmc, u32 mode)
{
	cs_write(tmc, TMC_MODE, mode);
	cs_write(tmc, TMC_FFCR, FFCR_RUNNING);
	cs_write(tmc, TMC_CTL, CTL_TRACECAPTEN);
	/* The write may be posted, and has to arrive before another CPU starts its source. */
	readl(tmc->base + TMC_CTL);
}

static int tmc_wait_ready(struct cs_device *tmc)
{
	return cs_wait(tmc, TMC_STS, STS_TMCREADY, STS_TMCREADY);
}

int tmc_flush_and_stop(struct cs_device *tmc)
{
	cs_write(tmc, TMC_FFCR, FFCR_RUNNING | FFCR_STOPONFL);
	cs_write(tmc, TMC_FFCR, FFCR_RUNNING | FFCR_STOPONFL | FFCR_FLUSHMAN);
	return cs_wait(tmc, TMC_FFCR, FFCR_FLUSHMAN, 0) ?: tmc_wait_ready(tmc);
}

int tmc_disable(struct cs_device *tmc)
{
	cs_write(tmc, TMC_CTL, 0);
	return tmc_wait_ready(tmc);
}

static int tmc_probe(struct cs_device *tmc)
{
	switch (FIELD_GET(DEVID_CONFIGTYPE, cs_read(tmc, CS_DEVID))) {
	case CONFIGTYPE_ETR:
		tmc->kind = &cs_etr_kind;
		return cs_etr_kind.probe(tmc);
	case CONFIGTYPE_ETF:
		tmc->kind = &cs_etf_kind;
		return 0;
	default:
		return -ENODEV;
	}
}

const struct cs_kind cs_tmc_kind = {
	.probe = tmc_probe,
};
