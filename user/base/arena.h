/* SPDX-License-Identifier: MIT */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/vec.h"

/* Small objects that never move and are freed together. All zeros is an empty arena. */
struct arena {
	VEC(void *) slabs;
	u8 *next;
	size_t left;
	size_t size;
};

/* Zeroed. An object whose size is a multiple of a cache line starts on one. */
__allocator void *arena_alloc(struct arena *arena, size_t size);
void arena_free(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))

#endif
