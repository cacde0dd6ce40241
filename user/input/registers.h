/* SPDX-License-Identifier: MIT */
/* A trace unit's registers by name, for the inputs that describe one in text. */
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

#endif
