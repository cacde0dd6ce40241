/* SPDX-License-Identifier: MIT */
/* What source_counts.c and statement_counts.c share while they count one function. */
#ifndef ANALYSIS_SOURCE_SOURCE_SURVEY_H
#define ANALYSIS_SOURCE_SOURCE_SURVEY_H

#include "analysis/source/passes.h"
#include "image/lines.h"

/* A line in one copy of a function, a line in all copies together, or a copy. */
struct counted {
	const char *file; /* NULL for a copy */
	u64 number;
	const struct source_function *copy; /* that it is, or that the line is in; or NULL */
	u64 count;
	bool known;  /* something tells whether it ran */
	bool marked; /* GCC's marks give the count */

	/* Of a line in all copies together. Ranks are survey_rank()'s, and zero is none. */
	u64 column;		/* of its first statement */
	u64 first_block_column; /* of the first statement that has no discriminator */
	bool idle_code;		/* one of its instructions did not run */
	size_t last_code;	/* the highest rank of those that did */
	size_t code_from; /* the rank from which they stand in for a mark that was misplaced */
};

struct survey_insn {
	u64 offset;
	size_t run;
	const struct source_line *source; /* or NULL */
	enum insn_kind kind;
	bool forks;
};

struct source_survey {
	const struct image *image;
	struct flow_graph graph;
	VEC(struct survey_insn) code;
	struct table counted;
	pass_marks_t marks;		   /* that are still to be counted */
	const struct source_function *own; /* the copy that the function is */
	bool fully_marked;		   /* a line with no mark has been optimised away */
};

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

/* The place of @run in the flow graph's order, from 1. What did not run comes last. */
static inline size_t survey_rank(const struct source_survey *survey, size_t run)
{
	return run == NO_RUN ? SIZE_MAX : survey->graph.nodes[run].rank + 1;
}

/* Turns @survey->marks into counts, and empties it. */
void survey_count_marks(struct source_survey *survey);
/* Counts what GCC has marked. It reorders @statements->functions. */
void survey_count_statements(struct source_survey *survey, struct statements *statements);

#endif
