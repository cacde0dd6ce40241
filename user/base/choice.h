/* SPDX-License-Identifier: MIT */
/* Matches a word that the user typed against a fixed list of names. */
#ifndef BASE_CHOICE_H
#define BASE_CHOICE_H

#include "base/error.h"

/* A table whose entries are names, or structures that begin with one. */
struct choices {
	const void *table;
	size_t count, entry_size;
};

#define CHOICES(table) ((struct choices){ table, ARRAY_SIZE(table), sizeof((table)[0]) })

/* Returns the index of @typed, ignoring case, or -1. */
int choice_find(struct choices choices, const char *typed);
/* Like choice_find(), but on failure @err lists the values that @option takes. */
int choice_take(struct choices choices, const char *option, const char *typed, struct error *err);
/* Appends "did you mean" to @err if @typed is a prefix or a likely misspelling of any name. */
void choice_suggest(struct choices choices, const char *prefix, const char *typed,
		    struct error *err);
/* Formats the names as "a, b or c", with @prefix before each. */
struct error choice_list(struct choices choices, const char *prefix);

#endif
