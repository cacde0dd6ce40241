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

/*
 * As in Linux, `char *name __free(memory) = ...` is released when it goes out of scope. Such a
 * variable must be initialized where it is declared. DEFINE_FREE() adds a @kind, whose variable is
 * *it in the statement @release.
 */
#define __free(kind) __attribute__((cleanup(free_scoped_##kind)))
#define DEFINE_FREE(kind, type, release)                            \
	static inline void free_scoped_##kind(const void *variable) \
	{                                                           \
		typeof(type) *it = (void *)variable;                \
                                                                    \
		release;                                            \
	}

/* memcpy() reads a pointer of any type, such as the one that begins a VEC. */
static inline void free_scoped_memory(const void *variable)
{
	void *memory;

	memcpy(&memory, variable, sizeof(memory));
	free(memory);
}

#define xnew(type) ((type *)xcalloc(1, sizeof(type)))

#endif
