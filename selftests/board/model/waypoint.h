/* SPDX-License-Identifier: GPL-2.0 */
/* The A64 instructions that are P0 elements: each gives one atom. */
#ifndef CORESIGHT_WAYPOINT_H
#define CORESIGHT_WAYPOINT_H

#include "cpu.h"

#define INSN_SIZE 4

enum waypoint_flags {
	WAYPOINT = BIT(0),
	WAYPOINT_INDIRECT = BIT(1),
	WAYPOINT_LINK = BIT(2),
	WAYPOINT_ERET = BIT(3),
	WAYPOINT_CONDITIONAL = BIT(4),
};

unsigned int waypoint_classify(uint32_t insn);
bool waypoint_condition_holds(const CPUARMState *env, uint32_t insn);

#endif
