// SPDX-License-Identifier: MIT
/* Writes coverage as an lcov tracefile, which geninfo(1) describes. */
#include "analysis/source/coverage.h"
#include "image/demangle.h"
#include "image/lines.h"
#include "output/export/export.h"
#include "output/export/name_table.h"
#include "base/figures.h"

/* The items of one kind in one file, in the order of their lines. */
struct items {
	const struct covered *const *at;
	size_t count;
};

struct lcov_record {
	FILE *out;
	const struct covered_file *file;
	struct items functions, branches, lines;
};

/* Removes the first @count items from @rest, and returns them. */
static struct items take(struct items *rest, size_t count)
{
	rest->at += count;
	rest->count -= count;
	return (struct items){ rest->at - count, count };
}

/* @rest must begin with the items of @kind in @file, if there are any. */
static struct items take_items(struct items *rest, const struct covered_file *file,
			       enum covered_kind kind)
{
	return take(rest,
		    vec_partition(rest, item, (*item)->file == file && (*item)->kind == kind));
}

static bool any_ran(struct items items)
{
	for (size_t i = 0; i < items.count; i++)
		if (items.at[i]->count)
			return true;
	return false;
}

/* Whether a line from @first up to, but not including, @end ran. */
static bool lines_ran(const struct lcov_record *record, u64 first, u64 end)
{
	struct items lines = record->lines;
	size_t from = vec_partition(&lines, line, (*line)->number < first);
	size_t to = vec_partition(&lines, line, (*line)->number < end);

	return any_ran((struct items){ lines.at + from, to - from });
}

/* With --demangle-cpp, lcov 2 does not let a lambda end the function before it. */
static bool are_lambdas(struct items functions)
{
	bool all = true;

	for (size_t i = 0; all && i < functions.count; i++) {
		char *name = demangle(functions.at[i]->name, true);

		all = strstr(name ?: functions.at[i]->name, "{lambda(");
		free(name);
	}
	return all;
}

/*
 * lcov 1 cannot read a function's last line, so we write none. lcov 2 then assumes that a function
 * reaches to the next one, and refuses the file if it did not run and one of those lines did. That
 * is what an unused lambda or other nested function looks like. So such a function is listed on the
 * line of the function around it, where lcov 2 checks the two together and still counts them apart.
 *
 * Returns the line on which to list each function, for free(). Zero means that there is none.
 */
static u64 *choose_function_lines(const struct lcov_record *record)
{
	const struct items *all = &record->functions;
	u64 *lines = xcalloc(all->count + 1, sizeof(*lines)), end = UINT64_MAX, host = 0;

	for (size_t to = all->count, from; to; to = from) {
		u64 number = all->at[to - 1]->number;
		struct items group;

		from = vec_partition(all, function, (*function)->number < number);
		group = (struct items){ all->at + from, to - from };
		if (any_ran(group))
			host = number;
		else if (lines_ran(record, number, end))
			continue;
		for (size_t i = from; i < to; i++)
			lines[i] = number;
		if (!are_lambdas(group))
			end = number;
	}
	for (size_t i = 0; i < all->count; i++) {
		host = all->at[i]->count ? all->at[i]->number : host;
		lines[i] = lines[i] ?: host;
	}
	return lines;
}

/*
 * lcov ends a name at a comma, and identifies a function by name alone. File-local C++ functions
 * may be unmangled, so their names can contain commas and can repeat.
 */
static void write_name(FILE *out, struct name_table *names, const struct covered *function)
{
	struct name *name = name_table_get(names, function->name);

	for (const char *at = function->name; *at; at++)
		fputc(*at == ',' ? ';' : *at, out);
	name->mark = name->mark ?: function->number;
	if (name->mark != function->number)
		fprintf(out, ":%" PRIu64, function->number);
	fputc('\n', out);
}

static void write_functions(const struct lcov_record *record)
{
	const struct items *functions = &record->functions;
	u64 *lines = choose_function_lines(record), found = 0, hit = 0;
	struct name_table names;

	name_table_init(&names);
	for (size_t i = 0; i < functions->count; i++) {
		if (!lines[i])
			continue;
		fprintf(record->out, "FN:%" PRIu64 ",", lines[i]);
		write_name(record->out, &names, functions->at[i]);
	}
	for (size_t i = 0; i < functions->count; i++) {
		if (!lines[i])
			continue;
		fprintf(record->out, "FNDA:%" PRIu64 ",", functions->at[i]->count);
		write_name(record->out, &names, functions->at[i]);
		found++;
		hit += functions->at[i]->count > 0;
	}
	fprintf(record->out, "FNF:%" PRIu64 "\nFNH:%" PRIu64 "\n", found, hit);
	name_table_free(&names);
	free(lines);
}

/* lcov counts two branches for each of ours: not taken, then taken. Returns how many were hit. */
static u64 write_branch(FILE *out, const struct covered *branch)
{
	u64 counts[] = { branch->count - branch->taken, branch->taken };

	for (size_t way = 0; way < ARRAY_SIZE(counts); way++) {
		fprintf(out, "BRDA:%" PRIu64 ",0,%" PRIu64 ",", branch->number,
			2 * branch->which + way);
		if (branch->count)
			fprintf(out, "%" PRIu64 "\n", counts[way]);
		else
			fputs("-\n", out);
	}
	return (counts[0] > 0) + (counts[1] > 0);
}

/*
 * lcov 2 refuses a line that ran although none of its branches did, as when they are all in the
 * code that cleans up after an exception. It refuses the reverse too. Such branches are left out.
 */
static void write_branches(const struct lcov_record *record)
{
	struct items rest = record->branches;
	u64 found = 0, hit = 0;

	while (rest.count) {
		u64 number = rest.at[0]->number;
		struct items branches =
			take(&rest, vec_partition(&rest, item, (*item)->number == number));

		if (any_ran(branches) != lines_ran(record, number, number + 1))
			continue;
		for (size_t i = 0; i < branches.count; i++, found += 2)
			hit += write_branch(record->out, branches.at[i]);
	}
	fprintf(record->out, "BRF:%" PRIu64 "\nBRH:%" PRIu64 "\n", found, hit);
}

static void write_lines(const struct lcov_record *record)
{
	u64 hit = 0;

	vec_for_each(line, &record->lines) {
		fprintf(record->out, "DA:%" PRIu64 ",%" PRIu64 "\n", (*line)->number,
			(*line)->count);
		hit += (*line)->count > 0;
	}
	fprintf(record->out, "LF:%zu\nLH:%" PRIu64 "\n", record->lines.count, hit);
}

static void write_record(const struct lcov_record *record)
{
	fprintf(record->out, "TN:\nSF:%s\n", record->file->path);
	write_functions(record);
	write_branches(record);
	write_lines(record);
	fputs("end_of_record\n", record->out);
}

/* @found_only omits the source files that were not found, because genhtml stops at them. */
static void write_records(FILE *out, const struct coverage *coverage, bool found_only)
{
	struct items rest = { (const struct covered *const *)coverage->items.entries.at,
			      coverage->items.entries.count };

	while (rest.count) {
		struct lcov_record record = { .out = out, .file = rest.at[0]->file };

		record.functions = take_items(&rest, record.file, COVERED_FUNCTION);
		record.branches = take_items(&rest, record.file, COVERED_BRANCH);
		record.lines = take_items(&rest, record.file, COVERED_LINE);
		if (record.file->found || !found_only)
			write_record(&record);
	}
}

/* Libraries often have no lines, so only a program without them is worth a word. */
static int gather_coverage(const struct export_job *job, const struct functions *functions,
			   struct coverage *coverage, struct error *err)
{
	const struct binary *binary;
	bool any = false;
	struct error lack;

	error_format(err, "the traced code has no source lines: build it with -g, or see --debug");
	table_for_each(binary, &functions->binaries) {
		if (!binary->spans.count || !binary_choice_allows(&job->choice, binary))
			continue;
		any = true;
		if (!lines_check(binary->image, &lack))
			coverage_add(coverage, binary);
		else if (binary_choice_prefers(&job->choice, binary))
			notify(job->notice, "warning: %s", lack.text);
	}
	coverage_finish(coverage);
	return !any && job->choice.name ? binary_choice_fail(&job->choice, functions, err) : 0;
}

static bool has_counts(const struct coverage *coverage, bool in_found_files)
{
	const struct covered *item;

	table_for_each(item, &coverage->items)
		if (item->count && (item->file->found || !in_found_files))
			return true;
	return false;
}

static void warn_of_missing(const struct export_job *job, const struct coverage *coverage,
			    bool left_out)
{
	const struct covered_file *file, *first = NULL;
	u64 count = 0;

	table_for_each(file, &coverage->files) {
		count += !file->found;
		first = first ?: file->found ? NULL : file;
	}
	if (first)
		notify(job->notice,
		       "warning: %s " COUNT_FORMAT " not found here, such as %s: see --source",
		       left_out ? "left out" : "genhtml will need", COUNT_OF(count, "source file"),
		       first->path);
}

/* If no source is here, the file is taken to be for another machine. */
static int write_coverage(struct export_job *job, const struct functions *functions,
			  struct error *err)
{
	struct coverage coverage;
	int ret = -1;

	coverage_init(&coverage, functions);
	if (!gather_coverage(job, functions, &coverage, err) && has_counts(&coverage, false)) {
		bool found_only = has_counts(&coverage, true);

		warn_of_missing(job, &coverage, found_only);
		write_records(job->out, &coverage, found_only);
		ret = 0;
	}
	coverage_free(&coverage);
	return ret;
}

int lcov_export(struct export_job *job, struct error *err)
{
	return export_sum(job, write_coverage, err);
}
