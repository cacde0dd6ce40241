// SPDX-License-Identifier: GPL-2.0
/* A System Trace Macrocell that only identifies itself: a source that a driver must pass over. */
#include "qemu/osdep.h"

#include "component.h"

static const struct register_info stm_registers[] = { {} };

const struct component_type stm_type = {
	.compatible = "arm,coresight-stm",
	.size = sizeof(struct component),
	.part = 0x962,
	.devtype = DEVTYPE_SOFTWARE_SOURCE,
	.registers = stm_registers,
};
