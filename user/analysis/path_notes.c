// SPDX-License-Identifier: MIT
#include "analysis/path_notes.h"

static void release(const struct path_notes *notes, const struct noted_paths *table)
{
	if (notes->release)
		notes->release(notes->context, table->paths, table->notes);
	huge_free(table->notes, table->paths->capacity * notes->size);
	cache_put(table->paths->cache);
}

/* The decoder has finished with a cache that has no other user. */
static void release_finished(struct path_notes *notes)
{
	size_t kept = 0;

	vec_for_each(table, &notes->tables) {
		if (__atomic_load_n(&table->paths->cache->users, __ATOMIC_ACQUIRE) == 1)
			release(notes, table);
		else
			notes->tables.at[kept++] = *table;
	}
	notes->tables.count = kept;
}

void *path_notes_of(struct path_notes *notes, const struct paths *paths)
{
	vec_for_each(table, &notes->tables)
		if (table->paths == paths)
			return table->notes;
	release_finished(notes);
	cache_get(paths->cache);
	vec_push(&notes->tables,
		 (struct noted_paths){ paths, huge_alloc(paths->capacity * notes->size) });
	return vec_last(&notes->tables)->notes;
}

void path_notes_release(struct path_notes *notes)
{
	vec_for_each(table, &notes->tables)
		release(notes, table);
	vec_free(&notes->tables);
}

void path_notes_free(struct path_notes *notes)
{
	notes->release = NULL;
	path_notes_release(notes);
}
