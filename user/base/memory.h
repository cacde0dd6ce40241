/* SPDX-License-Identifier: MIT */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdlib.h>

#include "base/types.h"

/*
 * These never return NULL: they call @out_of_memory, which does not return. A size that comes
 * from a file is therefore checked against a limit first.
 */
extern void (*out_of_memory)(void);

#define __allocator __attribute__((returns_nonnull, warn_unused_result))

/* For what another library allocated. */
__allocator void *allocated(void *memory);
__allocator void *xcalloc(size_t count, size_t size);
__allocator void *xrealloc(void *memory, size_t count, size_t size);
__allocator char *xstrdup(const char *text);
__allocator __printf(1, 2) char *xasprintf(const char *format, ...);

/* Zeroed, and in huge pages where the kernel grants them: one fault, and one TLB entry. */
__allocator void *huge_alloc(size_t size);
void huge_free(void *memory, size_t size);

/* For a program, not a library: tunes the whole heap for much short work in little time. */
void heap_prepare(void);

#define xnew(type) ((type *)xcalloc(1, sizeof(type)))

#endif
