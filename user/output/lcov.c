// SPDX-License-Identifier: MIT
#include "output/lcov.h"

#include "output/lexicon.h"

/* The items of one file that are still to be written. */
struct record {
	FILE *out;
	void *const *at, *const *end;
	const struct covered_file *file;
};

static const struct covered *next_item(struct record *record, enum covered_kind kind)
{
	const struct covered *item;

	if (record->at == record->end)
		return NULL;
	item = *record->at;
	if (item->file != record->file || item->kind != kind)
		return NULL;
	record->at++;
	return item;
}

/*
 * lcov ends a name at a comma, and knows a function by its name alone. Those of C++ that are local
 * to their file are not mangled, so they may have commas and namesakes.
 */
static void write_name(FILE *out, struct lexicon *names, const struct covered *function)
{
	struct name *name = lexicon_get(names, function->name);

	for (const char *at = function->name; *at; at++)
		fputc(*at == ',' ? ';' : *at, out);
	name->mark = name->mark ?: function->number;
	if (name->mark != function->number)
		fprintf(out, ":%" PRIu64, function->number);
	fputc('\n', out);
}

static void write_functions(struct record *record)
{
	struct record declared = *record;
	const struct covered *item;
	u64 found = 0, hit = 0;
	struct lexicon names;

	lexicon_init(&names);
	while ((item = next_item(&declared, COVERED_FUNCTION))) {
		fprintf(record->out, "FN:%" PRIu64 ",", item->number);
		write_name(record->out, &names, item);
	}
	for (; (item = next_item(record, COVERED_FUNCTION)); found++) {
		fprintf(record->out, "FNDA:%" PRIu64 ",", item->count);
		write_name(record->out, &names, item);
		hit += item->count > 0;
	}
	fprintf(record->out, "FNF:%" PRIu64 "\nFNH:%" PRIu64 "\n", found, hit);
	lexicon_free(&names);
}

/* A branch is two of lcov's: falling through, and then being taken. */
static void write_branches(struct record *record)
{
	const struct covered *item;
	u64 found = 0, hit = 0;

	while ((item = next_item(record, COVERED_BRANCH))) {
		for (int taken = 0; taken < 2; taken++, found++) {
			u64 count = taken ? item->taken : item->count - item->taken;

			fprintf(record->out, "BRDA:%" PRIu64 ",0,%" PRIu64 ",", item->number,
				2 * item->which + taken);
			if (item->count)
				fprintf(record->out, "%" PRIu64 "\n", count);
			else
				fputs("-\n", record->out);
			hit += count > 0;
		}
	}
	fprintf(record->out, "BRF:%" PRIu64 "\nBRH:%" PRIu64 "\n", found, hit);
}

static void write_lines(struct record *record)
{
	const struct covered *item;
	u64 found = 0, hit = 0;

	for (; (item = next_item(record, COVERED_LINE)); found++) {
		fprintf(record->out, "DA:%" PRIu64 ",%" PRIu64 "\n", item->number, item->count);
		hit += item->count > 0;
	}
	fprintf(record->out, "LF:%" PRIu64 "\nLH:%" PRIu64 "\n", found, hit);
}

static void write_record(struct record *record)
{
	fprintf(record->out, "TN:\nSF:%s\n", record->file->path);
	write_functions(record);
	write_branches(record);
	write_lines(record);
	fputs("end_of_record\n", record->out);
}

void lcov_write(FILE *out, const struct coverage *coverage, bool found_only)
{
	void *const *items = coverage->items.entries.at;
	struct record record = { out, items, items + coverage->items.entries.count, NULL };

	while (record.at < record.end) {
		record.file = ((const struct covered *)*record.at)->file;
		if (record.file->found || !found_only)
			write_record(&record);
		else
			record.at++;
	}
}
