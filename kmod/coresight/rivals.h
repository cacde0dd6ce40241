/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CS_RIVALS_H
#define CS_RIVALS_H

#include "error.h"

/* Fails, and says what to unload, if another driver is bound to a device that we would drive. */
int cs_rivals_check(struct tt_error *err);

#endif
