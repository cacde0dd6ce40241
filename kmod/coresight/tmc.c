// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>

#include "formatter.h"
#include "tmc.h"

#define CTL_TRACECAPTEN BIT(0)

/* Enable formatting, but no flush or stop on a trigger: only the module ends a segment. */
#define FFCR_RUNNING (FFCR_ENFT | FFCR_ENTI)

#define DEVID_CONFIGTYPE GENMASK(7, 6)
#define CONFIGTYPE_ETB 0
#define CONFIGTYPE_ETR 1
#define CONFIGTYPE_ETF 2
#define CONFIGTYPES 4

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

static int tmc_identify(struct cs_device *tmc)
{
	static const struct cs_kind *const kinds[CONFIGTYPES] = {
		[CONFIGTYPE_ETB] = &cs_tmc_etb_kind,
		[CONFIGTYPE_ETR] = &cs_etr_kind,
		[CONFIGTYPE_ETF] = &cs_etf_kind,
	};
	const struct cs_kind *kind = kinds[FIELD_GET(DEVID_CONFIGTYPE, cs_read(tmc, CS_DEVID))];

	if (!kind)
		return -ENODEV;
	WRITE_ONCE(tmc->kind, kind);
	return kind->identify(tmc);
}

/* A TMC that only offline CPUs feed is not identified yet. As a link, it must be an ETF. */
const struct cs_kind cs_tmc_kind = {
	.name = "tmc",
	.mapped = true,
	.identify = tmc_identify,
	.enable = cs_etf_enable,
	.disable = cs_etf_disable,
};
