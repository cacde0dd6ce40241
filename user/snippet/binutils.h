/* SPDX-License-Identifier: MIT */
/* Assembles and links the measuring program with the system's binutils, in anonymous files. */
#ifndef SNIPPET_BINUTILS_H
#define SNIPPET_BINUTILS_H

#include "snippet/plan.h"

struct executable {
	int fd;
	u64 labels[LABEL_COUNT];
	u64 instructions; /* in one copy */
};

/* The assembler's and linker's messages go to @notice, which may be NULL. */
int executable_build(struct executable *executable, const struct plan *plan, notice_fn *notice,
		     struct error *err);
void executable_free(struct executable *executable);

/* Returns the snippet's line number for the instruction at @address, or zero. */
u32 executable_line(const struct executable *executable, u64 address);
/* Returns the disassembly, to free(); or NULL. */
char *executable_listing(const struct executable *executable, struct error *err);

#endif
