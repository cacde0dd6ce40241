/* SPDX-License-Identifier: MIT */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/arena.h"

/*
 * A hash table that owns its entries. An entry is a structure that begins with its key, which
 * is compared as bytes and so must have no padding. Entries never move and are never removed.
 */
struct table {
	size_t key_size, entry_size;
	VEC(void *) entries; /* in the order of insertion */
	struct table_slot *slots;
	size_t slot_count;
	struct arena arena;
};

/* A table of @type, keyed by its members up to and including @last. */
#define TABLE(type, last)                                                              \
	((struct table){ .key_size = offsetof(type, last) + sizeof(((type *)0)->last), \
			 .entry_size = sizeof(type) })

/* A set: its entries are only keys. */
#define TABLE_OF_KEYS(type) ((struct table){ .key_size = sizeof(type), .entry_size = sizeof(type) })

void *table_find(const struct table *table, const void *key);
/* Finds the entry, or adds one that is zero after its key. */
__attribute__((returns_nonnull)) void *table_get(struct table *table, const void *key);
/* Like table_get(), but returns whether the entry is new. */
bool table_add(struct table *table, const void *key);
/* Returns the table's memory use in bytes. */
size_t table_size(const struct table *table);
/* Leaves the table empty and usable. */
void table_clear(struct table *table);

/* @entry is a pointer that the caller declares. */
#define table_for_each(entry, table) \
	for (size_t i_ = 0;          \
	     i_ < (table)->entries.count && ((entry) = (table)->entries.at[i_], true); i_++)

/* Fibonacci hashing to @width bits. It is cheap enough to use for every call or branch. */
static inline u64 mix(u64 value, unsigned int width)
{
	return value * 0x9e3779b97f4a7c15 >> (64 - width);
}

#endif
