// SPDX-License-Identifier: GPL-2.0
/*
 * The Trace Port Interface Unit is enabled at reset. With no probe to clock its port, it stalls
 * everything that feeds it. Once stopped, it discards its input.
 */
#include "formatter.h"

/* It is never restarted. If it fails to stop and stalls the trace, the sink's flush times out. */
static void tpiu_discard(struct cs_device *tpiu)
{
	if (!(cs_read(tpiu, CS_FFSR) & FFSR_FTSTOPPED) && !formatter_flush(tpiu, 0))
		formatter_wait_stopped(tpiu);
}

const struct cs_kind cs_tpiu_kind = {
	.name = "tpiu",
	.mapped = true,
	.discard = tpiu_discard,
};
