/* SPDX-License-Identifier: MIT */
/* Counts how often each source line of a function ran, and each function inlined into it. */
#ifndef ANALYSIS_SOURCE_SOURCE_SURVEY_H
#define ANALYSIS_SOURCE_SOURCE_SURVEY_H

#include "analysis/source/passes.h"
#include "image/lines.h"

/* A line in one copy of a function, a line in all copies together, or a copy. */
struct counted {
	const char *file; /* NULL for a copy */
	u64 number;
	/* The copy itself, or the one that contains the line; or NULL. */
	const struct source_function *copy;
	u64 count;
	bool known;  /* there is evidence of whether it ran */
	bool marked; /* GCC's marks give the count */

	/* The rest is for a line in all copies. Ranks come from survey_rank(); zero is none. */
	u64 column;		/* of its first statement */
	u64 first_block_column; /* of the first statement that has no discriminator */
	bool has_code;
	size_t code_from; /* from this rank on, its instructions replace a misplaced mark */
};

/*
 * Returns a table of struct counted, which includes code that never ran. A line may be listed more
 * than once; add the counts that are @known.
 */
struct table source_counts_find(const struct function *function);

/* The rest is what source_counts.c and statement_counts.c share while they count one function. */

struct survey_insn {
	u64 offset;
	size_t run;
	const struct source_line *source; /* or NULL */
	enum insn_kind kind;
	bool forks;
	u64 target; /* of a direct branch, or NO_OFFSET */

	/* Unlike runs, these follow from the code alone, whatever ran. */
	bool joins;   /* a direct jump leads here */
	size_t block; /* the index of the first instruction of its basic block */
};

struct source_survey {
	const struct image *image;
	struct flow_graph graph;
	VEC(struct survey_insn) code;
	struct table counted;
	pass_marks_t marks; /* that are still to be counted */
	/* The function's own copy, as opposed to those inlined into it. */
	const struct source_function *own;
	bool fully_marked; /* a line with no mark has been optimised away */
};

/* Returns the index in @survey->code of the first instruction at or after @offset. */
static inline size_t survey_index(const struct source_survey *survey, u64 offset)
{
	return vec_partition(&survey->code, insn, insn->offset < offset);
}

static inline struct counted *survey_line(struct source_survey *survey, const char *file,
					  u64 number, const struct source_function *copy)
{
	return table_get(&survey->counted,
			 &(struct counted){ .file = file, .number = number, .copy = copy });
}

static inline struct counted *survey_copy(struct source_survey *survey,
					  const struct source_function *copy)
{
	return survey_line(survey, NULL, 0, copy);
}

/* Returns the position of @run in the flow graph's order, from 1. Code that did not run is last. */
static inline size_t survey_rank(const struct source_survey *survey, size_t run)
{
	return run == NO_RUN ? SIZE_MAX : survey->graph.nodes[run].rank + 1;
}

/* Turns @survey->marks into counts, and empties it. */
void survey_count_marks(struct source_survey *survey);
/* Counts what GCC has marked. It reorders @statements->functions. */
void survey_count_statements(struct source_survey *survey, struct statements *statements);

#endif
