// SPDX-License-Identifier: MIT
#include "analysis/coverage.h"

#include "analysis/annotation.h"
#include "base/text.h"

/* A line of one copy of a function. It ran as often as its most frequent instruction. */
struct line_copy {
	const struct source_line *source;
	u64 count;
	u64 branches;
};

struct function_copy {
	const struct source_function *copy;
	const struct source_line *caller;
	bool met;
	u64 entries;
};

struct traced {
	const struct symbol *symbol;
	const struct function *function;
};

struct survey {
	struct coverage *coverage;
	const struct image *image;
	struct table lines, copies;
};

void coverage_init(struct coverage *coverage, const struct functions *functions)
{
	coverage->files = TABLE(struct covered_file, hash);
	coverage->items = TABLE(struct covered, which);
	coverage->ran = TABLE(struct traced, symbol);
	vec_for_each(function, &functions->list)
		((struct traced *)table_get(&coverage->ran, &function->symbol))->function =
			function;
}

/* A path that cannot be printed cannot be given to another tool, so it counts as not found. */
static const char *printable_path(const struct image *image, const char *name)
{
	const char *path = lines_path(image, name);
	char *clean = path ? text_clean(xstrdup(path)) : NULL;
	bool same = path && !strcmp(clean, path);

	free(clean);
	return same ? path : NULL;
}

static struct covered *item_get(const struct survey *survey, const char *name,
				enum covered_kind kind, u64 number, u64 which)
{
	const char *found = printable_path(survey->image, name), *path = found ?: name;
	XXH128_hash_t hash = XXH3_128bits(path, strlen(path));
	struct covered_file *file = table_get(&survey->coverage->files, &hash);

	file->path = path;
	file->found = found;
	return table_get(
		&survey->coverage->items,
		&(struct covered){ .file = file, .kind = kind, .number = number, .which = which });
}

static void count_line(struct survey *survey, const struct source_line *source, u64 count)
{
	struct line_copy *line = table_get(&survey->lines, &source);

	line->count = max(line->count, count);
}

static void count_branch(struct survey *survey, const struct annotated *line)
{
	struct line_copy *copy = table_get(&survey->lines, &line->source);
	struct covered *branch = item_get(survey, line->source->file, COVERED_BRANCH,
					  line->source->number, copy->branches++);

	branch->count += line->count;
	branch->taken += min(line->taken, line->count);
}

/* GCC's pieces of a function, to which the rest of it jumps. */
static bool is_piece(const struct function *function)
{
	const char *name = function_name(function);

	return strstr(name, ".cold") || strstr(name, ".part.");
}

/* Nothing calls an inlined copy, so the count of its first instruction stands for that. */
static void count_copies(struct survey *survey, const struct function *function,
			 const struct annotated *line)
{
	for (const struct source_line *at = line->source; at && at->copy; at = at->caller) {
		struct function_copy *copy = table_get(&survey->copies, &at->copy);

		copy->caller = at->caller;
		if (!copy->met && !is_piece(function)) {
			copy->met = true;
			copy->entries = at->caller ? line->count : function->calls;
		}
		if (!copy->entries && line->count && (at->caller || !is_piece(function)))
			copy->entries = at->caller ? line->count : 1;
	}
}

static void survey_function(struct survey *survey, const struct function *function)
{
	struct annotation annotation;
	struct annotated line;

	annotation_begin_plain(&annotation, function);
	annotation.with_source = true;
	while (annotation_next(&annotation, &line)) {
		if (!line.source)
			continue;
		count_line(survey, line.source, line.count);
		count_copies(survey, function, &line);
		if (annotated_forks(&line))
			count_branch(survey, &line);
	}
	annotation_end(&annotation);
}

static void survey_functions(struct survey *survey, const struct binary *binary)
{
	const struct symbol *symbol = symbols_from(binary->image, 0);

	for (; symbol; symbol = symbols_from(binary->image, symbol->end)) {
		const struct traced *traced = table_find(&survey->coverage->ran, &symbol);
		struct function idle = function_make(binary, symbol, symbol->start, 0);

		survey_function(survey, traced ? traced->function : &idle);
	}
}

static void add_copy(struct survey *survey, const struct function_copy *entry)
{
	const struct source_function *copy = entry->copy;
	struct covered *function;

	if (entry->caller)
		count_line(survey, entry->caller, entry->entries);
	if (!copy->file)
		return;
	function = item_get(survey, copy->file, COVERED_FUNCTION, copy->number,
			    XXH3_64bits(copy->symbol, strlen(copy->symbol)));
	function->name = copy->symbol;
	function->count += entry->entries;
}

void coverage_add(struct coverage *coverage, const struct binary *binary)
{
	struct survey survey = { coverage, binary->image, TABLE(struct line_copy, source),
				 TABLE(struct function_copy, copy) };
	const struct function_copy *copy;
	const struct line_copy *line;

	survey_functions(&survey, binary);
	table_for_each(copy, &survey.copies)
		add_copy(&survey, copy);
	table_for_each(line, &survey.lines)
		item_get(&survey, line->source->file, COVERED_LINE, line->source->number, 0)
			->count += line->count;
	table_clear(&survey.lines);
	table_clear(&survey.copies);
}

/* gcov counts a function's calls on the line of its name, which may have no code. */
static void add_declarations(struct coverage *coverage)
{
	const struct covered *item;

	table_for_each(item, &coverage->items) {
		struct covered key = { .file = item->file,
				       .kind = COVERED_LINE,
				       .number = item->number };
		struct covered *line = table_find(&coverage->items, &key);

		if (item->kind != COVERED_FUNCTION || (line && line->count && !line->name))
			continue;
		line = table_get(&coverage->items, &key);
		line->name = item->name;
		line->count += item->count;
	}
}

static int item_order(const void *left, const void *right)
{
	const struct covered *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->file != b->file)
		return strcmp(a->file->path, b->file->path);
	return compare(a->kind, b->kind)	     ?:
		       compare(a->number, b->number) ?:
						       compare(a->which, b->which);
}

void coverage_finish(struct coverage *coverage)
{
	add_declarations(coverage);
	vec_sort(&coverage->items.entries, item_order);
}

void coverage_free(struct coverage *coverage)
{
	table_clear(&coverage->files);
	table_clear(&coverage->items);
	table_clear(&coverage->ran);
}
