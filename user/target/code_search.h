/* SPDX-License-Identifier: MIT */
/*
 * Finds the code that the user names:
 *
 *	FUNCTION	 in the first of the target's program and libraries that has it
 *	FUNCTION@FILE	 FILE is a path, the name of one of those such as libc, or "kernel"
 *	FILE, @FILE	 all of its code
 *	START-END	 addresses at run time, each with 0x
 *	START-END@FILE	 addresses as the file was linked, which objdump shows
 */
#ifndef TARGET_CODE_SEARCH_H
#define TARGET_CODE_SEARCH_H

#include "target/target.h"

struct code_place {
	char *path;	/* NULL if these are addresses, and not offsets in a file */
	u64 start, end; /* the end is exclusive */
	enum {
		PLACE_RANGE,
		PLACE_FUNCTION,
		PLACE_PART, /* a split-off part or a clone, such as f.cold or f.isra.0 */
	} kind;
};

typedef VEC(struct code_place) place_list;

/* Adds the matches to @places. There may be several, since static functions can share a name. */
int code_search(const char *spec, const struct target *target, place_list *places,
		struct error *err);
void place_list_free(place_list *places);

#endif
