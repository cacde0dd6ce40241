/* SPDX-License-Identifier: MIT */
/* Finds the names closest to a mistyped one, for "did you mean" messages. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/error.h"

#define SUGGESTIONS_MAX 3

/* Set @typed, and leave the rest zero. */
struct suggestions {
	const char *typed;
	struct suggestion {
		char *name;
		size_t distance;
	} best[SUGGESTIONS_MAX];
};

/* Keeps a copy of @name if it is close. Case is ignored, and all of "-_.:" compare equal. */
void suggestions_consider(struct suggestions *suggestions, const char *name);
/* Returns "a, b or c", to free(), or NULL if nothing was close. Releases @suggestions. */
char *suggestions_finish(struct suggestions *suggestions);
/* Like suggestions_finish(), but appends @lead and "did you mean" to @err. False if none is close.
 */
bool suggestions_append(struct suggestions *suggestions, const char *lead, struct error *err);

#endif
