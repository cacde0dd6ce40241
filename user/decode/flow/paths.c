// SPDX-License-Identifier: MIT
#include "decode/flow/paths.h"

#include "decode/flow/cache.h"

#define PATHS_MAX BIT(32 - PATH_LENGTH_BITS)
/* Most paths have one run. */
#define BYTES_PER_PATH \
	(sizeof(struct path) + sizeof(struct block_run) + 2 * sizeof(u64) + PATH_NOTE_SIZE)

struct paths *paths_new(struct cache *cache, size_t bytes)
{
	struct paths *paths = xnew(struct paths);

	paths->cache = cache;
	paths->count = 1;
	paths->capacity = min(bytes / BYTES_PER_PATH + 2, PATHS_MAX);
	paths->all = huge_alloc(paths->capacity * sizeof(*paths->all));
	paths->repeats = huge_alloc(paths->capacity * sizeof(*paths->repeats));
	paths->notes = huge_alloc(paths->capacity * PATH_NOTE_SIZE);
	return paths;
}

void paths_free(struct paths *paths)
{
	if (!paths)
		return;
	huge_free(paths->all, paths->capacity * sizeof(*paths->all));
	huge_free(paths->repeats, paths->capacity * sizeof(*paths->repeats));
	huge_free(paths->notes, paths->capacity * PATH_NOTE_SIZE);
	arena_free(&paths->arena);
	free(paths);
}

path_ref paths_add(struct paths *paths, const struct block_run *runs, u32 run_count, u64 length,
		   u64 next)
{
	struct path *path;

	if (length > PATH_LENGTH_MAX || paths_are_full(paths))
		return 0;
	path = arena_alloc(&paths->arena, sizeof(*path) + run_count * sizeof(*runs));
	path->next = next;
	path->run_count = run_count;
	memcpy(path->runs, runs, run_count * sizeof(*runs));
	paths->all[paths->count] = path;
	return paths->count++ << PATH_LENGTH_BITS | length;
}

static void count_run(struct block_run run, u64 next, u64 repeats, struct cache *cache)
{
	do
		run.block->count_apart[run.atoms & 1] += repeats;
	while (block_run_advance(&run));
	if (run.atoms & run.block->indirect)
		cache_count_edge(cache, run.block->code, block_last(run.block), next & ~THUMB,
				 repeats);
}

void paths_flush(struct paths *paths, struct cache *cache)
{
	for (u32 number = 1; number < paths->count; number++) {
		const struct path *path = paths->all[number];

		for (u32 i = 0; paths->repeats[number] && i < path->run_count; i++)
			count_run(path->runs[i], path_run_target(path, i), paths->repeats[number],
				  cache);
		paths->repeats[number] = 0;
	}
}

u32 path_prefix_length(const struct path *path, u32 blocks)
{
	u32 length = 0;

	for (const struct block_run *next = path->runs; blocks; next++) {
		struct block_run run = *next;

		do
			length += run.block->instructions;
		while (--blocks && block_run_advance(&run));
	}
	return length;
}

static const struct block *run_block(struct block_run run, u32 index)
{
	while (index--)
		block_run_advance(&run);
	return run.block;
}

const struct block *path_block(const struct path *path, u32 index)
{
	const struct block_run *run = path->runs;

	for (; index >= run->count; run++)
		index -= run->count;
	return run_block(*run, index);
}

const struct block *path_last_block(const struct path *path)
{
	const struct block_run *run = &path->runs[path->run_count - 1];

	return run_block(*run, run->count - 1);
}
