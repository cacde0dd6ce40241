/* SPDX-License-Identifier: MIT */
/* The running kernel's symbols, from /proc/kallsyms. */
#ifndef TARGET_KERNEL_SYMBOLS_H
#define TARGET_KERNEL_SYMBOLS_H

#include "base/arena.h"
#include "base/error.h"

struct kernel_symbol {
	u64 address;
	const char *name;
	bool function, global;
	const char *module; /* such as "[ext4]" or "[bpf]"; NULL in the kernel itself */
};

struct kernel_symbols {
	VEC(struct kernel_symbol) all; /* by address */
	struct arena names;
};

struct kernel_region {
	u64 start, end;
	char name[64]; /* a module's is in brackets */
};

typedef VEC(struct kernel_region) kernel_regions;

/* Call kernel_symbols_free() even after a failure. */
int kernel_symbols_read(struct kernel_symbols *symbols, struct error *err);
/* The first symbol at or after @address. It may be one past the last. */
const struct kernel_symbol *kernel_symbols_from(const struct kernel_symbols *symbols, u64 address);
/* Adds the code of each loaded module to @regions. */
void kernel_symbols_find_modules(const struct kernel_symbols *symbols, kernel_regions *regions);
void kernel_symbols_free(struct kernel_symbols *symbols);

#endif
