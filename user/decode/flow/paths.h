/* SPDX-License-Identifier: MIT */
/*
 * A path is a short sequence of blocks that the trace has taken more than once. It has a number, so
 * the log needs only four bytes for each repeat, and a consumer can cache what it has worked out.
 */
#ifndef DECODE_FLOW_PATHS_H
#define DECODE_FLOW_PATHS_H

#include "base/arena.h"
#include "decode/flow/block.h"

#define RUN_MAX 64
#define PATH_LENGTH_BITS 13
#define PATH_LENGTH_MAX (BIT(PATH_LENGTH_BITS) - 1)
#define PATH_BLOCKS_MAX 192
#define PATH_NOTE_SIZE 32
#define PATHS_READ_AHEAD 64

/* @count blocks. The first is @block, and each bit of @atoms selects the next in block->next. */
struct block_run {
	const struct block *block;
	u64 atoms;
	u32 count;
};

/* It has blocks, all in one address space. None is suspect, and none loads the stack pointer. */
struct path {
	u64 next; /* the address that it leads to */
	u32 run_count;
	struct block_run runs[];
};

/* A path's number, with its length in instructions in the low bits. It is never zero. */
typedef u32 path_ref;

/* The paths through the blocks of one cache. The arrays are indexed by number, and never move. */
struct paths {
	struct cache *cache; /* their owner */
	const struct path **all;
	u64 *repeats;
	/* PATH_NOTE_SIZE zeroed bytes for each path, and for number zero. Only the consumer uses
	 * them. */
	void *notes;
	u32 count, capacity;
	struct arena arena;
};

static inline u32 path_number(path_ref ref)
{
	return ref >> PATH_LENGTH_BITS;
}

static inline u32 path_length(path_ref ref)
{
	return ref & PATH_LENGTH_MAX;
}

static inline bool paths_are_full(const struct paths *paths)
{
	return paths->count == paths->capacity;
}

/* The result holds as many paths as fit in about @bytes. */
struct paths *paths_new(struct cache *cache, size_t bytes);
void paths_free(struct paths *paths);
/* Returns zero if the path is too long, or there is no room. */
path_ref paths_add(struct paths *paths, const struct block_run *runs, u32 run_count, u64 length,
		   u64 next);
/* Moves the paths' repeats to the blocks and edges of @cache. */
void paths_flush(struct paths *paths, struct cache *cache);
/* Returns the number of instructions in the first @blocks blocks of @path. */
u32 path_prefix_length(const struct path *path, u32 blocks);

const struct block *path_block(const struct path *path, u32 index);
const struct block *path_last_block(const struct path *path);

/* Returns the address that run number @index of @path leads to. */
static inline u64 path_run_target(const struct path *path, u32 index)
{
	return index + 1 < path->run_count ? path->runs[index + 1].block->pc : path->next;
}

/* Moves to the run's next block. Returns false if there is none. */
static inline bool block_run_advance(struct block_run *run)
{
	if (!--run->count)
		return false;
	run->block = run->block->next[run->atoms & 1];
	run->atoms >>= 1;
	return true;
}

#endif
