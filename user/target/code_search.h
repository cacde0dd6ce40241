/* SPDX-License-Identifier: MIT */
/*
 * Finds the code that the user names:
 *
 *	FUNCTION	 in the first of the target's program and libraries that has it
 *	FUNCTION@FILE	 FILE is a path, the name of one of those such as libc, "kernel", or a
 *module FILE, @FILE	 all of its code START-END	 addresses at run time, each with 0x
 *	START-END@FILE	 addresses as the file was linked, which objdump shows
 */
#ifndef TARGET_CODE_SEARCH_H
#define TARGET_CODE_SEARCH_H

#include "target/target.h"

/* The FILE that stands for the kernel with all its modules. */
#define KERNEL_FILE "kernel"

enum place_kind {
	PLACE_RANGE,
	PLACE_FUNCTION,
	PLACE_CLONE, /* such as f.isra.0, which is called like the function */
	PLACE_PART,  /* f.cold or f.part.0, which is reached from inside it */
};

struct code_place {
	char *path;	/* NULL if these are addresses, and not offsets in a file */
	u64 start, end; /* the end is exclusive */
	enum place_kind kind;
};

typedef VEC(struct code_place) place_list;

static inline bool code_place_in_kernel(const struct code_place *place)
{
	return !place->path && place->start > INT64_MAX;
}

/* What a symbol called @symbol is to @function; PLACE_RANGE if it is none of its code. */
enum place_kind place_kind_of(const char *symbol, const char *function);
/* Adds the matches to @places. There may be several, since static functions can share a name. */
int code_search(const char *spec, const struct target *target, place_list *places,
		struct error *err);
void place_list_free(place_list *places);

#endif
