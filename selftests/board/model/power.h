/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CORESIGHT_POWER_H
#define CORESIGHT_POWER_H

/* CPU_SUSPEND's argument for powering down the core alone, in PSCI's original format. */
#define PSCI_POWER_DOWN_STATE 0x10000

#endif
