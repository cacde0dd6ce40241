/* SPDX-License-Identifier: MIT */
/* The lines of /proc/kallsyms, or of a copy. */
#ifndef IMAGE_KALLSYMS_H
#define IMAGE_KALLSYMS_H

#include <stdio.h>

#include "base/error.h"

/* As perf names the kernel's image. */
#define KERNEL_NAME "[kernel.kallsyms]"

struct kallsyms_line {
	u64 address;
	char type;
	const char *name;
	char text[1024];
};

/* A copy, as any system saved it, for fclose(). NULL on failure. */
FILE *kallsyms_open(const char *path, struct error *err);
/* False at the end, or if @file is NULL. */
bool kallsyms_next(FILE *file, struct kallsyms_line *line);
bool kallsyms_is_function(const struct kallsyms_line *line);

#endif
