/* SPDX-License-Identifier: MIT */
/* A trace unit's registers by name, and those of known Arm cores, for inputs that are text. */
#ifndef INPUT_REGISTERS_H
#define INPUT_REGISTERS_H

#include "protocol/source.h"

/* Fills in a source whose protocol is set. */
struct registers {
	struct source *source;
	u32 given;	  /* a bit for each register */
	const u32 *usual; /* its core's, if that is known */
};

/* False if the protocol has no register of this name, in any letter case. */
bool registers_set(struct registers *registers, const char *name, u64 value);
/* Sets the remaining registers to the core's values or to defaults, and tells the user. */
void registers_finish(struct registers *registers, notice_fn *notice);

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
