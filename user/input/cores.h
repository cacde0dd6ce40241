/* SPDX-License-Identifier: MIT */
/* The trace protocol and register values of known Arm cores. */
#ifndef INPUT_CORES_H
#define INPUT_CORES_H

#include "protocol/source.h"

struct core {
	const char *name;
	enum protocol protocol;
	enum core_profile profile;
	const u32 *regs; /* indexed by enum trace_register; NULL to use the defaults */
};

/* Looks up a core. If there is none, returns NULL with an error that lists the known names. */
const struct core *core_take(const char *name, struct error *err);
/* Returns typical M-profile register values for @protocol, or NULL. @v8 selects Armv8-M. */
const u32 *core_m_registers(enum protocol protocol, bool v8);

#endif
