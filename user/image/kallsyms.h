/* SPDX-License-Identifier: MIT */
/* Parses /proc/kallsyms, or a saved copy of it. */
#ifndef IMAGE_KALLSYMS_H
#define IMAGE_KALLSYMS_H

#include <stdio.h>

#include "base/error.h"

/* perf's name for the kernel's image. */
#define KERNEL_NAME "[kernel.kallsyms]"

struct kallsyms_line {
	u64 address;
	char type;
	const char *name;
	const char *module; /* in its brackets; or NULL */
	char text[1024];
};

/* Opens a saved copy, which may be UTF-16 or have a byte-order mark. Returns NULL on failure. */
FILE *kallsyms_open(const char *path, struct error *err);
/* False at the end, or if @file is NULL. */
bool kallsyms_next(FILE *file, struct kallsyms_line *line);
bool kallsyms_is_function(const struct kallsyms_line *line);

#endif
