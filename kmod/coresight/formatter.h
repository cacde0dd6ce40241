/* SPDX-License-Identifier: GPL-2.0 */
/* The formatter and its flush control, which are alike in a TMC, an ETB and a TPIU. */
#ifndef CS_FORMATTER_H
#define CS_FORMATTER_H

#include "device.h"

#define CS_FFSR 0x300
#define CS_FFCR 0x304

#define FFSR_FTSTOPPED BIT(1)

#define FFCR_ENFT BIT(0)
#define FFCR_ENTI BIT(1)
#define FFCR_FLUSHMAN BIT(6)
#define FFCR_STOPONFL BIT(12)

/* Flushes all upstream trace, then stops the formatter. @ffcr is the current FFCR value. */
static inline int formatter_flush(struct cs_device *device, u32 ffcr)
{
	cs_write(device, CS_FFCR, ffcr | FFCR_STOPONFL);
	cs_write(device, CS_FFCR, ffcr | FFCR_STOPONFL | FFCR_FLUSHMAN);
	return cs_wait(device, CS_FFCR, FFCR_FLUSHMAN, 0);
}

static inline int formatter_wait_stopped(struct cs_device *device)
{
	return cs_wait(device, CS_FFSR, FFSR_FTSTOPPED, FFSR_FTSTOPPED);
}

#endif
