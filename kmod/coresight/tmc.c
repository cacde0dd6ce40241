// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>

#include "formatter.h"
#include "tmc.h"

#define CTL_TRACECAPTEN BIT(0)

/* Frames, and no flush or stop on a trigger: only we decide where a segment ends. */
#define FFCR_RUNNING (FFCR_ENFT | FFCR_ENTI)

#define DEVID_CONFIGTYPE GENMASK(7, 6)
#define CONFIGTYPE_ETB 0
#define CONFIGTYPE_ETR 1
#define CONFIGTYPE_ETF 2

void tmc_start(struct cs_device *tmc, u32 mode)
{
	cs_write(tmc, TMC_MODE, mode);
	cs_write(tmc, CS_FFCR, FFCR_RUNNING);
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
	return formatter_flush(tmc, FFCR_RUNNING) ?: tmc_wait_ready(tmc);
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
		break;
	case CONFIGTYPE_ETB:
	case CONFIGTYPE_ETF:
		tmc->kind = &cs_etf_kind;
		break;
	default:
		return -ENODEV;
	}
	return tmc->kind->probe(tmc);
}

const struct cs_kind cs_tmc_kind = {
	.mapped = true,
	.probe = tmc_probe,
};
