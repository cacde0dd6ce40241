// SPDX-License-Identifier: GPL-2.0
/*
 * The Trace Port Interface Unit runs from reset, and with no probe to clock its port it holds up
 * all that feeds it. Once stopped, it discards its input.
 */
#include "formatter.h"

/* It is never started again. If it will not stop and that matters, the sink's flushes say so. */
static void tpiu_shut(struct cs_device *tpiu)
{
	if (!(cs_read(tpiu, CS_FFSR) & FFSR_FTSTOPPED) && !formatter_flush(tpiu, 0))
		formatter_wait_stopped(tpiu);
}

const struct cs_kind cs_tpiu_kind = {
	.name = "tpiu",
	.mapped = true,
	.shut = tpiu_shut,
};
