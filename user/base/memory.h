/* SPDX-License-Identifier: MIT */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdlib.h>

#include "base/types.h"

/*
 * Allocators that never return NULL: they call @out_of_memory, which does not return. Check any
 * size that comes from a file against a limit before allocating it.
 */
extern void (*out_of_memory)(void);

#define __allocator __attribute__((returns_nonnull, warn_unused_result))

/* Applies the same check to memory that another library allocated. */
__allocator void *allocated(void *memory);
__allocator void *xcalloc(size_t count, size_t size);
__allocator void *xrealloc(void *memory, size_t count, size_t size);
__allocator char *xstrdup(const char *text);
__allocator __printf(1, 2) char *xasprintf(const char *format, ...);

/* Returns zeroed memory, in huge pages if possible, to save page faults and TLB entries. */
__allocator void *huge_alloc(size_t size);
void huge_free(void *memory, size_t size);

/* Tunes malloc() for a short, allocation-heavy run. A library must not call this. */
void heap_prepare(void);

#define xnew(type) ((type *)xcalloc(1, sizeof(type)))

#endif
