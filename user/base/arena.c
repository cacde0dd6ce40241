// SPDX-License-Identifier: MIT
#include "base/arena.h"

#include <sys/param.h>

/* Slabs start small and double, because each of many images may have a nearly empty arena. */
#define SLAB_SIZE_MIN KIB
#define SLAB_SIZE_MAX (64 * KIB)

void *arena_alloc(struct arena *arena, size_t size)
{
	size_t alignment = size % CACHE_LINE ? sizeof(u64) : CACHE_LINE;
	size_t skip = -(uintptr_t)arena->next & (alignment - 1);
	void *object;

	if (skip + size > arena->left) {
		size_t slab = min(max(arena->size, SLAB_SIZE_MIN), SLAB_SIZE_MAX);

		arena->left = roundup(max(size, slab), CACHE_LINE);
		arena->next = allocated(aligned_alloc(CACHE_LINE, arena->left));
		arena->size += arena->left;
		vec_push(&arena->slabs, arena->next);
		skip = 0;
	}
	object = arena->next + skip;
	arena->next += skip + size;
	arena->left -= skip + size;
	return memset(object, 0, size);
}

void arena_free(struct arena *arena)
{
	vec_for_each(slab, &arena->slabs)
		free(*slab);
	vec_free(&arena->slabs);
	*arena = (struct arena){ 0 };
}
