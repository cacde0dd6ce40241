// SPDX-License-Identifier: MIT
#include "image/jit_list.h"

#include <xxhash.h>

/* A mapping's offset has its function's index above these bits. */
#define INDEX_SHIFT 32

struct listed_function {
	u64 time, hash;
};

static u64 hash_of(const struct jit_function *function)
{
	return XXH3_64bits_withSeed(function->name, strlen(function->name), function->start);
}

enum jit_novelty jit_list_check(const struct jit_list *list, const struct jit_function *function,
				u64 *earlier)
{
	struct mapping part = { .end = function->start };
	enum jit_novelty novelty = JIT_NEW;

	*earlier = 0;
	while (space_next(list->space, part.end, function->start + function->size, &part)) {
		const struct listed_function *old = &list->functions.at[part.offset >> INDEX_SHIFT];

		*earlier = max(*earlier, old->time);
		novelty =
			part.end - part.start == function->size && old->hash == hash_of(function) ?
				JIT_REPEATED :
				JIT_REPLACES;
	}
	return novelty;
}

void jit_list_add(struct jit_list *list, const struct jit_function *function)
{
	struct mapping extent = { function->start, function->start + function->size,
				  .offset = (u64)list->functions.count << INDEX_SHIFT };

	list->space = space_map(&list->arena, list->space, &extent);
	vec_push(&list->functions, (struct listed_function){ function->time, hash_of(function) });
}

void jit_list_free(struct jit_list *list)
{
	vec_free(&list->functions);
	arena_free(&list->arena);
	list->space = NULL;
}
