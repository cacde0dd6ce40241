/* SPDX-License-Identifier: MIT */
/* The measuring program as an executable, by way of the system's binutils. No file has a name. */
#ifndef SNIPPET_BINUTILS_H
#define SNIPPET_BINUTILS_H

#include "snippet/plan.h"

struct executable {
	int fd;
	u64 labels[LABEL_COUNT];
	u64 instructions; /* in one copy */
};

/* What the assembler and linker say goes to @notice, unless it is NULL and all went well. */
int executable_build(struct executable *executable, const struct plan *plan, notice_fn *notice,
		     struct error *err);
void executable_free(struct executable *executable);

/* The user's line that has the instruction at @address, or zero. */
u32 executable_line(const struct executable *executable, u64 address);
/* Its disassembly, for free(); or NULL. */
char *executable_listing(const struct executable *executable, struct error *err);

#endif
