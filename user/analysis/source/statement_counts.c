// SPDX-License-Identifier: MIT
/*
 * Counts from the marks that GCC leaves in the line table where each statement and each inlined
 * function would have begun. The optimiser duplicates, drops and misplaces some of them.
 *
 * What a statement's mark stands for is decided from the code alone, and never from what ran.
 * Otherwise the parts of a trace would list different lines, and would not add up to the whole.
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

/* Returns the last instruction of the basic block that holds @insn. */
static const struct survey_insn *last_of_block(const struct source_survey *survey,
					       const struct survey_insn *insn)
{
	return &survey->code.at[vec_partition(&survey->code, each, each->block <= insn->block) - 1];
}

/* Whether @statement's line has code from @insn to the end of its basic block. */
static bool has_code_from(const struct source_survey *survey, const struct statement *statement,
			  const struct survey_insn *insn)
{
	for (const struct survey_insn *last = last_of_block(survey, insn); insn <= last; insn++)
		for (const struct source_line *source = insn->source; source;
		     source = source->caller)
			if (source->file == statement->file && source->number == statement->number)
				return true;
	return false;
}

/*
 * Whether @last, which ends @statement's block, is a branch of an earlier statement. That happens
 * when GCC makes both statements unconditional, with their marks, and later reintroduces a branch.
 */
static bool overtakes_branch(const struct statements *statements, const struct statement *statement,
			     const struct survey_insn *last)
{
	const void *group = group_of(statements, statement->file, statement->number);
	const struct source_line *branch = last->forks ? last->source : NULL;
	const struct statement *end = statements->list.at + statements->list.count;

	while (branch && group_of(statements, branch->file, branch->number) != group)
		branch = branch->caller;
	if (!branch || branch->number >= statement->number)
		return false;
	/* The test at the bottom of a loop is on an earlier line too, but its mark comes later. */
	while (++statement < end && statement->offset <= last->offset)
		if (statement->file == branch->file && statement->number == branch->number)
			return false;
	return true;
}

/* DWARF does not give the nesting of statements, so go by their indentation. */
static bool are_in_sequence(const struct statement *first, const struct statement *second)
{
	return first->file == second->file && first->number < second->number && first->column &&
	       first->column == second->column;
}

/*
 * A mark at the very end of one path has the address of @insn, where other paths join it. It is
 * taken to be such a mark if its line has no code there, and the path that falls through holds
 * either the line's code or the statement that it follows.
 */
static bool ends_a_path(const struct source_survey *survey, const struct statements *statements,
			const struct statement *statement, const struct survey_insn *insn)
{
	const struct survey_insn *before = insn == survey->code.at ? NULL : insn - 1, *path;

	if (!before || !insn->joins || before->forks ||
	    (before->kind != INSN_NONE && before->kind != INSN_CALL) ||
	    has_code_from(survey, statement, insn))
		return false;
	path = &survey->code.at[before->block];
	if (has_code_from(survey, statement, path))
		return true;
	while (statement > statements->list.at && are_in_sequence(statement - 1, statement))
		if ((--statement)->offset < insn->offset)
			return statement->offset >= path->offset;
	return false;
}

/*
 * All the statements of a macro have the macro's column. GCC 14 leaves the mark of the last one,
 * such as a `while (0)`, on every path that joins after the macro, with no code of the line.
 */
static bool trails_a_macro(const struct source_survey *survey, const struct statement *statement,
			   const struct counted *line, const struct survey_insn *insn)
{
	return statement->later_block && statement->column == line->first_block_column &&
	       !has_code_from(survey, statement, insn);
}

static void mark_statement(struct source_survey *survey, const struct statements *statements,
			   const struct statement *statement)
{
	const void *group = group_of(statements, statement->file, statement->number);
	struct counted *line = survey_line(survey, statement->file, statement->number, NULL);
	size_t index = survey_index(survey, statement->offset);
	const struct survey_insn *insn =
		index < survey->code.count ? &survey->code.at[index] : NULL;
	size_t run = flow_graph_find(&survey->graph, statement->offset);

	line->marked = true;
	if (insn && line->has_code &&
	    overtakes_branch(statements, statement, last_of_block(survey, insn))) {
		line->code_from = min(line->code_from ?: SIZE_MAX, survey_rank(survey, run));
		line->known = true;
		return;
	}
	if (insn && trails_a_macro(survey, statement, line, insn))
		return;
	if (insn && ends_a_path(survey, statements, statement, insn))
		run = insn[-1].run;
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
