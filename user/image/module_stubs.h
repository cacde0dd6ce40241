/* SPDX-License-Identifier: MIT */
/*
 * The code that arm64 Linux adds to a module as it loads it: a PLT stub for each call that is out
 * of range, and a veneer for each ADRP that Cortex-A53's erratum 843419 affects. They have no
 * symbols, so they would count as the function before them, which is usually cleanup_module().
 */
#ifndef IMAGE_MODULE_STUBS_H
#define IMAGE_MODULE_STUBS_H

#include "base/vec.h"
#include "image/plt_stubs.h"

#define MODULE_STUB_SIZE 12

struct module_stub {
	u64 address;
	char *name;
};

typedef VEC(struct module_stub) module_stubs_t;

/* The name of the function that begins at @address, or NULL. */
typedef const char *function_at_fn(const void *context, u64 address);

/* Adds the stubs and veneers in the A64 @code to @stubs. */
void module_stubs_find(module_stubs_t *stubs, const struct stub_code *code,
		       function_at_fn *function_at, const void *context);
void module_stubs_free(module_stubs_t *stubs);

#endif
