/* SPDX-License-Identifier: MIT */
/* Parses a snapshot's ini files, accepting the variations that tools and editors produce. */
#ifndef INPUT_SNAPSHOT_INI_FILE_H
#define INPUT_SNAPSHOT_INI_FILE_H

#include "base/error.h"
#include "base/vec.h"

struct ini_entry {
	char *key, *value;
};

/* Names of sections, and keys, may repeat. */
struct ini_section {
	char *name;
	VEC(struct ini_entry) entries;
};

struct ini {
	char *name;  /* for messages */
	size_t size; /* of its text */
	VEC(struct ini_section) sections;
};

/* @ini is all zeros, and needs ini_free() after a failure too. */
int ini_load(struct ini *ini, const char *directory, const char *name, struct error *err);
void ini_free(struct ini *ini);

/* Names are case-insensitive. A missing section is empty, and a missing or empty value is NULL. */
const struct ini_section *ini_section(const struct ini *ini, const char *name);
const char *ini_value(const struct ini_section *section, const char *key);

/* Takes the next item from a list with commas, which it cuts up. NULL at the end. */
char *ini_list_next(char **list);
/* Whether @wanted is all of @list or one of its items, in any letter case. */
bool ini_list_has(const char *list, const char *wanted);

#endif
