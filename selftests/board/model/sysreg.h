/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CORESIGHT_SYSREG_H
#define CORESIGHT_SYSREG_H

#include "cpu.h"

/* Give a CPU that is not yet realized the system registers of ETE, FEAT_TRF and TRBE. */
void sysreg_define_all(ARMCPU *cpu);

#endif
