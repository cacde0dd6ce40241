/* SPDX-License-Identifier: GPL-2.0 */
/* The Trace Buffer Extension (TRBE), a per-CPU sink. */
#ifndef CS_TRBE_H
#define CS_TRBE_H

#include "device.h"

/* Fails, and says why, unless the TRBE of every online CPU can be used. */
int cs_trbe_check(struct cs_device *trbe, struct tt_error *err);

#endif
