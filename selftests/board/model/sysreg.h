/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CORESIGHT_SYSREG_H
#define CORESIGHT_SYSREG_H

#include "cpu.h"

#include "component.h"

/* Give a CPU that is not yet realized the registers of its trace unit, FEAT_TRF and any TRBE. */
void sysreg_define_all(ARMCPU *cpu, const struct component_type *unit);
/* Let a realized CPU's OS Lock stop and start its ETE. */
void sysreg_share_os_lock(ARMCPU *cpu);

#endif
