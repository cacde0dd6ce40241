/* SPDX-License-Identifier: MIT */
/* The names nearest to one that was mistyped. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/types.h"

#define SUGGESTIONS_MAX 3

/* Set @typed, and leave the rest zero. */
struct suggestions {
	const char *typed;
	struct suggestion {
		char *name;
		size_t distance;
	} best[SUGGESTIONS_MAX];
};

/* @name is copied if it is near enough. Letter case, and which of "-_.:" is used, do not count. */
void suggestions_consider(struct suggestions *suggestions, const char *name);
/* Such as "a, b or c", for free(); NULL if none was near. It releases @suggestions. */
char *suggestions_finish(struct suggestions *suggestions);

#endif
