/* SPDX-License-Identifier: MIT */
/* Maps a kernel module's code at the addresses where it ran. */
#ifndef INPUT_MODULE_H
#define INPUT_MODULE_H

#include "image/machine.h"

/* Returns the run-time address of the global kernel symbol @name, or zero. */
typedef u64 module_resolve_fn(void *context, const char *name);

/* Maps the code of a .ko file as Linux's loader placed and linked it, from @start up to @end. */
void module_map(struct machine *machine, struct image *image, u64 start, u64 end,
		module_resolve_fn *resolve, void *context);

#endif
