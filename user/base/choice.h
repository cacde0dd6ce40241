/* SPDX-License-Identifier: MIT */
/* A word that must be one of a few. */
#ifndef BASE_CHOICE_H
#define BASE_CHOICE_H

#include "base/error.h"

/* A table whose entries are names, or structures that begin with one. */
struct choices {
	const void *table;
	size_t count, entry_size;
};

#define CHOICES(table) ((struct choices){ table, ARRAY_SIZE(table), sizeof((table)[0]) })

/* The index of @typed, in any letter case; or -1. */
int choice_find(struct choices choices, const char *typed);
/* The same, with a message that lists what @option takes. */
int choice_take(struct choices choices, const char *option, const char *typed, struct error *err);
/* Ends @err with the names that @typed begins or is nearest to, each after @prefix, if any is. */
void choice_suggest(struct choices choices, const char *prefix, const char *typed,
		    struct error *err);
/* Such as "a, b or c", each after @prefix. */
struct error choice_list(struct choices choices, const char *prefix);

#endif
