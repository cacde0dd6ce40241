/* SPDX-License-Identifier: MIT */
/*
 * Describes what ran in terms that two runs share: by build and file offset, whatever the addresses
 * were. A step is one waypoint and its outcome. A sequence of steps has a number, which is the same
 * in both runs, so that most of a comparison is of numbers.
 */
#ifndef ANALYSIS_DIFF_STEPS_H
#define ANALYSIS_DIFF_STEPS_H

#include "analysis/location.h"
#include "decode/flow/paths.h"
#include "base/table.h"

#define RUNS 2
#define RECENT_STEP_BITS 15

/* The same code, in either run. */
struct build {
	u64 hash;
	const struct image *images[RUNS]; /* NULL in a run that had no step in it */
};

/* A waypoint instruction. */
struct site {
	struct build *build;
	u64 offset;
	const struct image *image;
	u64 loop_start; /* the target of a conditional branch backwards; otherwise above @offset */
};

struct path_step {
	const struct site *site;
	u64 start; /* an offset. After an interrupt it is later than usual, so it is not compared */
	u32 taken;
	u32 instructions;
	s32 descent; /* 1 for a call, -1 for a return, and otherwise 0 */
	u32 alone;   /* the number of the sequence that has only this step */
};

struct sequence {
	u32 first, count; /* in step_table.members */
	u32 instructions;
	short descent, shallowest; /* at its end; and the least after any of its steps */
};

struct recent_step {
	const struct space *spaces[2];
	u64 pc;
	u32 size, taken;
	const struct path_step *step;
};

struct step_table {
	struct table images, builds, sites, steps, numbers;
	VEC(struct sequence) sequences; /* number zero is unused */
	VEC(const struct path_step *) members;
	struct recent_step recent[1 << RECENT_STEP_BITS];
};

struct step_table *step_table_new(void);
void step_table_free(struct step_table *table);
/* @block ends at a waypoint. @run is 0 or 1, and the first run must be finished before the second.
 */
const struct path_step *step_table_step(struct step_table *table, int run,
					const struct block *block, bool taken);
/* Returns the number of the sequence of @path's steps, or zero if it cannot have one. */
u32 step_table_path(struct step_table *table, int run, const struct path *path);

#endif
