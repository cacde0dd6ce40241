// SPDX-License-Identifier: MIT
#include "base/table.h"

#include <xxhash.h>

struct table_slot {
	u32 hash;
	u32 number; /* the entry's index plus 1, or zero if the slot is empty */
};

static struct table_slot *slot_for(const struct table *table, const void *key, u32 hash)
{
	for (size_t i = hash;; i++) {
		struct table_slot *slot = &table->slots[i & (table->slot_count - 1)];

		if (!slot->number)
			return slot;
		if (key && slot->hash == hash &&
		    !memcmp(table->entries.at[slot->number - 1], key, table->key_size))
			return slot;
	}
}

static void grow(struct table *table)
{
	struct table_slot *old __free(memory) = table->slots;
	size_t old_count = table->slot_count;

	table->slot_count = max(old_count * 4, 16);
	table->slots = xcalloc(table->slot_count, sizeof(*old));
	for (size_t i = 0; i < old_count; i++)
		if (old[i].number)
			*slot_for(table, NULL, old[i].hash) = old[i];
}

void *table_find(const struct table *table, const void *key)
{
	const struct table_slot *slot;

	if (!table->slot_count)
		return NULL;
	slot = slot_for(table, key, XXH3_64bits(key, table->key_size));
	return slot->number ? table->entries.at[slot->number - 1] : NULL;
}

void *table_get(struct table *table, const void *key)
{
	u32 hash = XXH3_64bits(key, table->key_size);
	struct table_slot *slot;

	if (table->entries.count * 2 >= table->slot_count)
		grow(table);
	slot = slot_for(table, key, hash);
	if (!slot->number) {
		void *entry = arena_alloc(&table->arena, table->entry_size);

		vec_push(&table->entries, memcpy(entry, key, table->key_size));
		*slot = (struct table_slot){ hash, table->entries.count };
	}
	return table->entries.at[slot->number - 1];
}

bool table_add(struct table *table, const void *key)
{
	size_t before = table->entries.count;

	table_get(table, key);
	return table->entries.count > before;
}

size_t table_size(const struct table *table)
{
	return table->arena.size + table->slot_count * sizeof(*table->slots) +
	       table->entries.capacity * sizeof(*table->entries.at);
}

void table_clear(struct table *table)
{
	vec_free(&table->entries);
	arena_free(&table->arena);
	free(table->slots);
	table->slots = NULL;
	table->slot_count = 0;
}
