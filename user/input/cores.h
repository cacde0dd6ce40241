/* SPDX-License-Identifier: MIT */
/* What a core's name says of its trace. */
#ifndef INPUT_CORES_H
#define INPUT_CORES_H

#include "input/source.h"

struct core {
	const char *name;
	enum protocol protocol;
	enum core_profile profile;
	const u32 *regs; /* by enum trace_register; NULL if a common core's stand for its own */
};

/* NULL, with the names that there are, if it is none of them. */
const struct core *core_take(const char *name, struct error *err);
/* The registers of a usual M-profile core with @protocol, and Armv8-M if it is @v8; or NULL. */
const u32 *core_m_registers(enum protocol protocol, bool v8);

#endif
