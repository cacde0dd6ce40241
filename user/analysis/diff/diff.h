/* SPDX-License-Identifier: MIT */
/* What differs between two inputs: their functions' costs, and the paths that their threads took.
 */
#ifndef ANALYSIS_DIFF_DIFF_H
#define ANALYSIS_DIFF_DIFF_H

#include "analysis/diff/divergence.h"
#include "analysis/results.h"

/* All the functions that have one name. */
struct function_change {
	char *name;
	u64 instructions[RUNS], calls[RUNS];
};

/* A zeroed struct is ready for diff_read(). */
struct diff {
	const struct results *results[RUNS];
	VEC(struct function_change) functions; /* those that changed, the greatest change first */
	/* If the runs are of different builds, an image that only each has. No path is compared. */
	const struct image *unshared[RUNS];
	VEC(struct thread_comparison) threads; /* paired in the order of their creation */
	size_t thread_counts[RUNS];

	struct step_table *steps;
	struct history histories[RUNS];
};

/* Reads the first input, and then the second. Both must stay open while @diff is used. */
int diff_read(struct diff *diff, int run, struct results *results, struct error *err);
int diff_compare(struct diff *diff, struct error *err);
/* Whether any thread has a divergence. */
bool diff_diverges(const struct diff *diff);
/* Gives the divergences their stacks. @results are of the first input, opened again. */
int diff_find_stacks(struct diff *diff, struct results *results, struct error *err);
void diff_free(struct diff *diff);

#endif
