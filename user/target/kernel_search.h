/* SPDX-License-Identifier: MIT */
/* The part of code_search() that looks in the running kernel and its modules. */
#ifndef TARGET_KERNEL_SEARCH_H
#define TARGET_KERNEL_SEARCH_H

#include "target/code_search.h"

/* Whether @part is KERNEL_FILE or a loaded module: ext4, ext4.ko, or [ext4] as reports show it. */
bool kernel_has_part(const char *part);
/* Adds the function @name in such a @part, or all its code if @name is empty. */
int kernel_search(const char *name, const char *part, place_list *places, struct error *err);

#endif
