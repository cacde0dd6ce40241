// SPDX-License-Identifier: MIT
#include "analysis/source/coverage.h"

#include "analysis/profile/annotation.h"
#include "analysis/source/source_survey.h"
#include "base/text.h"

/* The number of conditional branches seen so far on a line, in one copy of a function. */
struct line_copy {
	const struct source_line *source;
	u64 branches;
};

struct traced {
	const struct symbol *symbol;
	const struct function *function;
};

struct survey {
	struct coverage *coverage;
	const struct image *image;
	struct table lines;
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

/* An unprintable path cannot be passed to another tool, so it is treated as not found. */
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

static void count_branch(struct survey *survey, const struct annotated *line)
{
	struct line_copy *copy = table_get(&survey->lines, &line->source);
	struct covered *branch = item_get(survey, line->source->file, COVERED_BRANCH,
					  line->source->number, copy->branches++);

	branch->count += line->count;
	branch->taken += min(line->taken, line->count);
}

static void count_function(struct survey *survey, const struct counted *entry)
{
	const struct source_function *copy = entry->copy;
	struct covered *function;

	if (!copy->file)
		return;
	function = item_get(survey, copy->file, COVERED_FUNCTION, copy->number,
			    XXH3_64bits(copy->symbol, strlen(copy->symbol)));
	function->name = copy->symbol;
	function->count += entry->count;
}

static void survey_function(struct survey *survey, const struct function *function)
{
	struct table counts = source_counts_find(function);
	const struct counted *counted;
	struct annotated line;

	table_for_each(counted, &counts)
		if (!counted->file)
			count_function(survey, counted);
	table_for_each(counted, &counts)
		if (counted->file && counted->known)
			item_get(survey, counted->file, COVERED_LINE, counted->number, 0)->count +=
				counted->count;
	table_clear(&counts);

	annotation_for_each(&line, function, 0) {
		line.source =
			annotated_forks(&line) ? lines_find(survey->image, line.offset) : NULL;
		if (line.source)
			count_branch(survey, &line);
	}
}

void coverage_add(struct coverage *coverage, const struct binary *binary)
{
	struct survey survey = { coverage, binary->image, TABLE(struct line_copy, source) };
	const struct symbol *symbol = symbols_from(binary->image, 0);

	for (; symbol; symbol = symbols_from(binary->image, symbol->end)) {
		const struct traced *traced = table_find(&coverage->ran, &symbol);
		struct function idle = function_make(binary, symbol, symbol->start, 0);

		survey_function(&survey, traced ? traced->function : &idle);
	}
	table_clear(&survey.lines);
}

/* gcov counts a function's calls on the line of its name, which may have no code. */
static void add_declarations(struct coverage *coverage)
{
	const struct covered *item;

	table_for_each(item, &coverage->items) {
		struct covered key = { .file = item->file,
				       .kind = COVERED_LINE,
				       .number = item->number };
		struct covered *line;

		if (item->kind != COVERED_FUNCTION)
			continue;
		line = table_get(&coverage->items, &key);
		line->calls += item->count;
		line->count = max(line->count, line->calls);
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
