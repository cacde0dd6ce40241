/* SPDX-License-Identifier: GPL-2.0 */
/* Detects other drivers that are bound to the CoreSight devices. */
#ifndef CS_CONFLICTS_H
#define CS_CONFLICTS_H

#include "error.h"

/* Fails, and says what to unload, if another driver is bound to a device that we would drive. */
int cs_check_conflicts(struct tt_error *err);

#endif
