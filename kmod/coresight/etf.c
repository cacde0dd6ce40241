// SPDX-License-Identifier: GPL-2.0
/* The Embedded Trace FIFO as a link. It absorbs bursts, and passes on the sink's flushes. */
#include "tmc.h"

static int etf_enable(struct cs_device *etf)
{
	int ret = tmc_disable(etf);

	if (ret)
		return ret;
	cs_write(etf, TMC_BUFWM, 0);
	tmc_start(etf, MODE_HARDWARE_FIFO);
	return 0;
}

static void etf_disable(struct cs_device *etf)
{
	/* The sink's last flush emptied it, so a time-out here loses nothing. */
	tmc_flush_and_stop(etf);
	tmc_disable(etf);
}

const struct cs_kind cs_etf_kind = {
	.enable = etf_enable,
	.disable = etf_disable,
};
