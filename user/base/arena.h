/* SPDX-License-Identifier: MIT */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/vec.h"

/* An allocator for small objects that are freed together. A zeroed struct is an empty arena. */
struct arena {
	VEC(void *) slabs;
	u8 *next;
	size_t left;
	size_t size;
};

/* Returns zeroed memory, aligned to a cache line if @size is a multiple of the line size. */
__allocator void *arena_alloc(struct arena *arena, size_t size);
void arena_free(struct arena *arena);

static inline void *arena_copy(struct arena *arena, const void *from, size_t size)
{
	return memcpy(arena_alloc(arena, size), from, size);
}

#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))

#endif
