// SPDX-License-Identifier: MIT
/*
 * An executed instruction does not prove that its source line ran, because optimisers hoist
 * instructions out of loops and conditions. So where GCC has marked the starts of statements and
 * inlined functions, those marks are counted. Otherwise the instructions are counted.
 */
#include "analysis/profile/annotation.h"
#include "analysis/source/source_survey.h"

static void note_code(struct source_survey *survey, const struct source_line *source)
{
	if (source && !survey->own)
		survey->own = outermost_line(source)->copy;
	for (; source; source = source->caller)
		survey_line(survey, source->file, source->number, NULL)->has_code = true;
}

static void find_blocks(struct source_survey *survey)
{
	struct survey_insn *code = survey->code.at;

	vec_for_each(insn, &survey->code) {
		size_t to = insn->kind == INSN_JUMP ? survey_index(survey, insn->target) : SIZE_MAX;

		if (to < survey->code.count && code[to].offset == insn->target)
			code[to].joins = true;
	}
	for (size_t i = 1; i < survey->code.count; i++)
		code[i].block =
			code[i].joins || code[i - 1].kind != INSN_NONE ? i : code[i - 1].block;
}

static void read_code(struct source_survey *survey, const struct function *function)
{
	struct annotated line;

	annotation_for_each(&line, function, 0) {
		struct survey_insn insn = { .offset = line.offset,
					    .run = flow_graph_find(&survey->graph, line.offset),
					    .source = lines_find_own(survey->image, line.offset),
					    .kind = line.insn.kind,
					    .forks = annotated_forks(&line),
					    .target = line.target_offset };

		if (line.data)
			continue;
		vec_push(&survey->code, insn);
		note_code(survey, insn.source);
	}
	find_blocks(survey);
}

static void set_passes(const void *key, u64 passes)
{
	((struct counted *)key)->count = passes;
}

void survey_count_marks(struct source_survey *survey)
{
	vec_for_each(mark, &survey->marks)
		((struct counted *)mark->key)->known = true;
	passes_count(&survey->graph, &survey->marks, set_passes);
	survey->marks.count = 0;
}

/* An optimiser never executes a conditional branch or a call speculatively. */
static bool is_decisive(enum insn_kind kind, bool conditional)
{
	return conditional || kind == INSN_CALL;
}

static void mark(struct source_survey *survey, const struct counted *key, size_t run,
		 enum pass_rule rule)
{
	vec_push(&survey->marks, (struct pass_mark){ .key = key, .run = run, .rule = rule });
}

/* Whether every instruction of @source in @run counts, and not only the decisive ones. */
static bool counts_by_code(struct source_survey *survey, const struct source_line *source,
			   size_t run)
{
	const struct counted *line = survey_line(survey, source->file, source->number, NULL);

	if (!line->marked)
		return !survey->fully_marked;
	return line->code_from && survey_rank(survey, run) >= line->code_from;
}

static void mark_line(struct source_survey *survey, const struct source_line *line, size_t run,
		      enum pass_rule rule)
{
	mark(survey, survey_line(survey, line->file, line->number, line->copy), run, rule);
}

/* Marks each inlined copy that @source is in, and the lines that call them. */
static void mark_callers(struct source_survey *survey, const struct source_line *source, size_t run,
			 enum pass_rule rule)
{
	for (; source && source->caller; source = source->caller) {
		if (source->copy && !survey_copy(survey, source->copy)->marked)
			mark(survey, survey_copy(survey, source->copy), run, rule);
		if (counts_by_code(survey, source->caller, run))
			mark_line(survey, source->caller, run, rule);
	}
}

static bool is_within(const struct source_line *source, const struct source_function *copy)
{
	while (source && source->copy != copy)
		source = source->caller;
	return source;
}

/*
 * Returns a line of the innermost inlined copy that contains all the decisive instructions of the
 * loop at @head, or NULL.
 */
static const struct source_line *loop_owner(struct source_survey *survey, size_t head)
{
	const struct source_line *owner = NULL;

	flow_graph_loop(&survey->graph, head);
	vec_for_each(member, &survey->graph.members) {
		const struct run *run = &survey->graph.runs.at[*member];
		const struct source_line *source =
			is_decisive(run->kind, run->conditional) ?
				lines_find_own(survey->image, run->last) :
				NULL;

		owner = owner ?: source;
		while (source && owner->caller && !is_within(source, owner->copy))
			owner = owner->caller;
	}
	return owner;
}

static void count_by_instructions(struct source_survey *survey)
{
	vec_for_each(insn, &survey->code) {
		size_t run = insn->run;

		if (run != NO_RUN && survey->graph.nodes[run].repeats &&
		    survey->graph.runs.at[run].start == insn->offset)
			mark_callers(survey, loop_owner(survey, run), run, PASS_OWN_LOOP);
		if (!insn->source)
			continue;
		if (is_decisive(insn->kind, insn->forks) ||
		    counts_by_code(survey, insn->source, run))
			mark_line(survey, insn->source, run, PASS_GOES_ON);
		mark_callers(survey, insn->source, run, PASS_GOES_ON);
	}
	survey_count_marks(survey);
}

/*
 * Statements are counted for all copies of a line together, and instructions for each copy. GCC
 * drops some marks, so a line ran at least as often as its calls and branches. The two counts are
 * added later, so subtract each copy's count from the statements' count.
 */
static void merge_lines(struct source_survey *survey)
{
	const struct counted *copy;

	table_for_each(copy, &survey->counted) {
		struct counted *all =
			table_find(&survey->counted,
				   &(struct counted){ .file = copy->file, .number = copy->number });

		if (all && all != copy)
			all->count -= min(all->count, copy->count);
	}
}

/* Whether GCC split this code off from another function. */
static bool is_piece(const struct function *function)
{
	const char *name = function_name(function);

	return strstr(name, ".cold") || strstr(name, ".part.");
}

struct table source_counts_find(const struct function *function)
{
	struct source_survey survey = { .image = function->binary->image,
					.counted = TABLE(struct counted, copy) };
	struct statements statements = { 0 };

	flow_graph_build(&survey.graph, function);
	read_code(&survey, function);
	if (lines_statements(survey.image, function->start, function->end, &statements))
		survey_count_statements(&survey, &statements);
	count_by_instructions(&survey);
	merge_lines(&survey);
	/* A function that ran was entered, even if the trace does not show how. */
	if (survey.own)
		survey_copy(&survey, survey.own)->count =
			is_piece(function) ? 0 : max(function->calls, function->span_count > 0);
	statements_free(&statements);
	vec_free(&survey.marks);
	vec_free(&survey.code);
	flow_graph_free(&survey.graph);
	return survey.counted;
}
