/* SPDX-License-Identifier: MIT */
/* The functions that one program has announced, to tell when an address is used again. */
#ifndef IMAGE_JIT_LIST_H
#define IMAGE_JIT_LIST_H

#include "image/jit_function.h"
#include "image/space.h"

/* A zeroed struct is an empty list. */
struct jit_list {
	VEC(struct listed_function) functions;
	const struct space *space;
	struct arena arena;
};

enum jit_novelty {
	JIT_NEW,
	JIT_REPEATED, /* the same name at the same addresses */
	JIT_REPLACES,
};

/* *@earlier gets the latest time of the functions that @function overlaps. */
enum jit_novelty jit_list_check(const struct jit_list *list, const struct jit_function *function,
				u64 *earlier);
void jit_list_add(struct jit_list *list, const struct jit_function *function);
void jit_list_free(struct jit_list *list);

#endif
