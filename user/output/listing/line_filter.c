// SPDX-License-Identifier: MIT
#include "output/listing/line_filter.h"

#include "base/suggest.h"
#include "base/text.h"

#define FILES_SHOWN 5

bool line_choice_parse(struct line_choice *choice, const char *text)
{
	const char *colon;

	while (!strncmp(text, "./", 2))
		text += 2;
	colon = strrchr(text, ':');
	if (!colon || colon == text || !text_to_number(colon + 1, &choice->number))
		return false;
	free(choice->file);
	choice->file = allocated(strndup(text, colon - text));
	return choice->number;
}

void line_filter_init(struct line_filter *filter, struct line_choice choice)
{
	filter->choice = choice;
	filter->files = TABLE_OF_KEYS(const char *);
}

void line_filter_free(struct line_filter *filter)
{
	table_clear(&filter->files);
}

static bool ends_with_path(const char *path, const char *end)
{
	size_t start = strlen(path) - min(strlen(path), strlen(end));

	return !strcmp(path + start, end) && (!start || path[start - 1] == '/');
}

static bool is_chosen(struct line_filter *filter, const struct source_line *line)
{
	u64 wanted = filter->choice.number;

	table_add(&filter->files, &line->file);
	if (!ends_with_path(line->file, filter->choice.file))
		return false;
	if (line->number < wanted)
		filter->before = max(filter->before, line->number);
	if (line->number > wanted)
		filter->after = min(filter->after ?: UINT64_MAX, line->number);
	return line->number == wanted;
}

const struct recent_line *line_filter_find(struct line_filter *filter, const struct image *image,
					   u64 offset)
{
	struct recent_line *recent =
		&filter->recent[mix(offset + (uintptr_t)image, RECENT_LINE_BITS)];

	if (recent->image == image && recent->offset == offset)
		return recent;
	*recent = (struct recent_line){ image, offset, image ? lines_find(image, offset) : NULL,
					false };
	for (const struct source_line *line = recent->line; line && filter->choice.file;
	     line = line->caller)
		recent->passes |= is_chosen(filter, line);
	return recent;
}

static void suggest_files(const struct line_filter *filter, struct error *err)
{
	struct suggestions near = { .typed = basename(filter->choice.file) };
	const char *const *file;

	error_append(err, "no line of that file was seen to run");
	table_for_each(file, &filter->files)
		suggestions_consider(&near, basename(*file));
	if (suggestions_append(&near, ": ", err))
		return;
	for (size_t i = 0; i < min(filter->files.entries.count, FILES_SHOWN); i++) {
		file = filter->files.entries.at[i];
		error_append(err, "%s%s", i ? ", " : "; those that ran include ", basename(*file));
	}
}

int line_filter_check(const struct line_filter *filter, bool narrowed, struct error *err)
{
	if (!filter->choice.file)
		return 0;
	error_format(err, "--line %s:%" PRIu64 " matches nothing: ", filter->choice.file,
		     filter->choice.number);
	if (filter->before && filter->after)
		error_append(err, "the nearest lines that match are %" PRIu64 " and %" PRIu64,
			     filter->before, filter->after);
	else if (filter->before || filter->after)
		error_append(err, "the nearest line that matches is %" PRIu64,
			     filter->before ?: filter->after);
	else if (filter->files.entries.count)
		suggest_files(filter, err);
	else if (narrowed)
		error_append(err, "what the other options choose has no source lines");
	else
		error_append(err,
			     "the code has no source lines: build it with -g, or give --debug");
	return -1;
}
