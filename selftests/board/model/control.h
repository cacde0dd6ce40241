/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that a test gives the model, from the guest or from QEMU's command line. */
#ifndef CORESIGHT_CONTROL_H
#define CORESIGHT_CONTROL_H

#include "cpu.h"

void control_define_register(ARMCPU *cpu);
void control_arm(const char *spec);

#endif
