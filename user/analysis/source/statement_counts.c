// SPDX-License-Identifier: MIT
/*
 * Counts from the marks that GCC leaves in the line table where each statement and each inlined
 * function would have begun. The optimiser duplicates, drops and misplaces some of them.
 */
#include "analysis/source/source_survey.h"

static int place_order(const struct source_function *function, const char *file, u64 number)
{
	return compare((uintptr_t)function->file, (uintptr_t)file) ?:
		       compare(function->number, number);
}

static int function_order(const void *left, const void *right)
{
	const struct function_entry *a = left, *b = right;

	return place_order(a->copy, b->copy->file, b->copy->number) ?:
								      compare(a->offset, b->offset);
}

/*
 * DWARF does not say which function a mark is in, so take the last that starts on or above its
 * line.
 */
static const struct function_entry *function_around(const struct statements *statements,
						    const char *file, u64 number)
{
	size_t after = vec_partition(&statements->functions, entry,
				     place_order(entry->copy, file, number) <= 0);
	const struct function_entry *last = after ? &statements->functions.at[after - 1] : NULL;

	return last && last->copy->file == file ? last : NULL;
}

/* Returns a key that separates a function's lines from those of functions inlined into it. */
static const void *group_of(const struct statements *statements, const char *file, u64 number)
{
	return (const void *)function_around(statements, file, number) ?: file;
}

static u64 distance(u64 a, u64 b)
{
	return max(a, b) - min(a, b);
}

/*
 * Returns the inlined copy that @statement enters, or NULL. An entry mark has the source location
 * of the function's name. The optimiser may duplicate the mark, but the copy still has only one
 * entry address. So a mark belongs to the copy with the nearest address, and copies that share an
 * address take one mark each.
 */
static const struct function_entry *entered_at(struct source_survey *survey,
					       const struct statements *statements,
					       const struct statement *statement)
{
	const struct function_entry *nearest = NULL, *entry;
	u64 least = UINT64_MAX;

	entry = function_around(statements, statement->file, statement->number);
	for (; entry && !place_order(entry->copy, statement->file, statement->number);
	     entry = entry == statements->functions.at ? NULL : entry - 1) {
		u64 away = distance(entry->offset, statement->offset);

		if (!entry->caller || !statement->column ||
		    entry->copy->column != statement->column)
			continue;
		if (!nearest || away < least ||
		    (away == least && !survey_copy(survey, entry->copy)->marked)) {
			nearest = entry;
			least = away;
		}
	}
	return nearest;
}

/*
 * Where paths join, a mark may belong to only one of them, and then it has a duplicate on the
 * others. A path from that duplicate does not enter the function again, unless it passes a
 * statement of the caller.
 */
static void mark_entry(struct source_survey *survey, const struct statements *statements,
		       const struct function_entry *entry, u64 offset)
{
	struct counted *copy = survey_copy(survey, entry->copy);
	size_t run = flow_graph_find(&survey->graph, offset);
	bool joins = run != NO_RUN && survey->graph.runs.at[run].start == offset &&
		     flow_graph_joins(&survey->graph, run);

	copy->marked = true;
	if (!entry->continues)
		vec_push(&survey->marks,
			 (struct pass_mark){ copy, run, joins ? PASS_GOES_ON : PASS_BEGINS,
					     joins ? NULL :
						     group_of(statements, entry->copy->file,
							      entry->copy->number),
					     group_of(statements, entry->caller->file,
						      entry->caller->number) });
}

/*
 * Whether the branch that ends @run belongs to an earlier statement. That happens when GCC makes
 * both statements unconditional, with their marks, and later reintroduces a branch.
 */
static bool overtakes_branch(const struct source_survey *survey,
			     const struct statements *statements, const struct statement *statement,
			     const struct run *run)
{
	const void *group = group_of(statements, statement->file, statement->number);
	const struct source_line *branch =
		run->conditional ? lines_find_own(survey->image, run->last) : NULL;
	const struct statement *end = statements->list.at + statements->list.count;

	while (branch && group_of(statements, branch->file, branch->number) != group)
		branch = branch->caller;
	if (!branch || branch->number >= statement->number)
		return false;
	/* The test at the bottom of a loop is on an earlier line too, but its mark comes later. */
	while (++statement < end && statement->offset < run->end)
		if (statement->file == branch->file && statement->number == branch->number)
			return false;
	return true;
}

/*
 * A mark at the very end of one path has the address of the code where other paths join it. Ignore
 * the mark if that path did not run, or if it held the last of @line's instructions.
 */
static bool may_end_a_path(const struct source_survey *survey, const struct statement *statement,
			   const struct counted *line)
{
	size_t index = vec_partition(&survey->code, insn, insn->offset < statement->offset);
	const struct survey_insn *before = index ? &survey->code.at[index - 1] : NULL;

	if (!before || (!before->forks && before->kind != INSN_NONE && before->kind != INSN_CALL))
		return false;
	return before->run == NO_RUN || survey_rank(survey, before->run) == line->last_code;
}

/*
 * All the statements of a macro have the macro's column. GCC 14 leaves the mark of the last one,
 * such as a `while (0)`, on every path that joins after the macro, with no code of the line.
 */
static bool trails_a_macro(const struct source_survey *survey, const struct statement *statement,
			   const struct counted *line, size_t run)
{
	const struct survey_insn *end = survey->code.at + survey->code.count;
	size_t index = vec_partition(&survey->code, insn, insn->offset < statement->offset);

	if (!statement->later_block || statement->column != line->first_block_column)
		return false;
	for (const struct survey_insn *insn = survey->code.at + index;
	     insn < end && insn->run == run; insn++)
		for (const struct source_line *source = insn->source; source;
		     source = source->caller)
			if (source->file == statement->file && source->number == statement->number)
				return false;
	return true;
}

static void mark_statement(struct source_survey *survey, const struct statements *statements,
			   const struct statement *statement)
{
	const void *group = group_of(statements, statement->file, statement->number);
	struct counted *line = survey_line(survey, statement->file, statement->number, NULL);
	size_t run = flow_graph_find(&survey->graph, statement->offset);
	size_t rank = survey_rank(survey, run);
	bool code_follows = line->last_code >= rank;

	line->marked = true;
	if (run != NO_RUN && (code_follows || line->idle_code) &&
	    overtakes_branch(survey, statements, statement, &survey->graph.runs.at[run])) {
		line->code_from = min(line->code_from ?: rank, rank);
		return;
	}
	if (run != NO_RUN && !code_follows && may_end_a_path(survey, statement, line))
		return;
	if (run != NO_RUN && trails_a_macro(survey, statement, line, run))
		return;
	/*
	 * When the ends of several lines are merged into the same code, one line's mark stays on
	 * it.
	 */
	vec_push(&survey->marks,
		 (struct pass_mark){ line, run,
				     statement->column > line->column ? PASS_FOLLOWS : PASS_GOES_ON,
				     group, group });
}

/* Counts a copy that has no entry mark, as happens when the line table has no columns. */
static void count_at_entry(struct source_survey *survey, const struct function_entry *entry)
{
	struct counted *copy = survey_copy(survey, entry->copy);
	size_t run = flow_graph_find(&survey->graph, entry->offset);

	if (!copy->marked && !entry->continues && run != NO_RUN)
		copy->count = survey->graph.runs.at[run].count;
	copy->marked = true;
}

void survey_count_statements(struct source_survey *survey, struct statements *statements)
{
	survey->fully_marked = statements->complete;
	vec_sort(&statements->functions, function_order);
	vec_for_each(statement, &statements->list) {
		struct counted *line =
			survey_line(survey, statement->file, statement->number, NULL);

		line->column = min(line->column ?: UINT64_MAX, statement->column);
		if (!statement->later_block)
			line->first_block_column =
				min(line->first_block_column ?: UINT64_MAX, statement->column);
	}
	vec_for_each(statement, &statements->list) {
		/* The first statement is the start of the function itself. */
		const struct function_entry *entry =
			statement == statements->list.at ?
				NULL :
				entered_at(survey, statements, statement);

		if (entry)
			mark_entry(survey, statements, entry, statement->offset);
		else
			mark_statement(survey, statements, statement);
	}
	survey_count_marks(survey);
	vec_for_each(entry, &statements->functions) {
		if (!entry->caller)
			survey->own = entry->copy;
		else if (entry->offset != NO_ENTRY || entry->continues)
			count_at_entry(survey, entry);
	}
}
