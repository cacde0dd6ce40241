// SPDX-License-Identifier: MIT
#include "image/source_file.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/file.h"

#define TAB_WIDTH 8
/* Generated code can be all on one line. */
#define LINE_LENGTH_MAX 1000
#define SOURCE_SIZE_MAX (64 * MIB)

struct shown_line {
	u64 number;
	char *text;
};

static char *resolve(const char *directory, const char *name)
{
	const char *path = path_of("%s%s%s", directory, *directory ? "/" : "", name);
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
}

/* The source tree may have moved, so try each suffix of the path, longest first. */
static char *find_under(const char *directory, const char *name)
{
	char *path = NULL;

	for (; !path && name; name = strchr(name + 1, '/'))
		path = resolve(directory, name);
	return path;
}

static char *find(const struct debug_search *search, const char *name)
{
	char *path = NULL;

	if (!search || !*name)
		return NULL;
	vec_for_each(directory, &search->sources)
		path = path ?: find_under(*directory, name);
	if (!path && search->symfs)
		path = resolve(search->symfs, name);
	return path ?: resolve("", name);
}

const char *source_file_path(struct source_file *file, const struct debug_search *search)
{
	if (!file->sought)
		file->path = find(search, file->raw_name);
	file->sought = true;
	return file->path;
}

static bool continues_character(u8 byte)
{
	return bits(byte, 7, 6) == 2;
}

static char *printable(const u8 *at, const u8 *end)
{
	char text[LINE_LENGTH_MAX + TAB_WIDTH + 1];
	size_t length = 0, column = 0;

	while (end > at && isspace(end[-1]))
		end--;
	for (; at < end && length < LINE_LENGTH_MAX; at++) {
		size_t width = *at == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;

		memset(text + length, *at == '\t' || !*at ? ' ' : *at, width);
		length += width;
		column += continues_character(*at) ? 0 : width;
	}
	text[length] = '\0';
	return text_clean(xasprintf("%s%s", text, at < end ? "..." : ""));
}

/* Compilers end a line at LF, at CR LF, and at CR alone. */
static void read_lines(struct source_file *file, const struct debug_search *search)
{
	struct error err;
	size_t length;

	file->shown = TABLE(struct shown_line, number);
	file->text = file_read_text(file->path, SOURCE_SIZE_MAX, &length, &err);
	if (!file->text) {
		notify(search->notice, "leaving out a source file: %s", err.text);
		return;
	}
	if (file_is_newer(file->path, search->recorded))
		notify(search->notice,
		       "%s is newer than the recording, so its lines may not be those that ran",
		       file->path);
	vec_push(&file->starts, 0);
	for (size_t at = 1; at <= length; at++)
		if (at == length || file->text[at - 1] == '\n' ||
		    (file->text[at - 1] == '\r' && file->text[at] != '\n'))
			vec_push(&file->starts, at);
}

const char *source_file_line(struct source_file *file, const struct debug_search *search,
			     u64 number)
{
	struct shown_line *line;

	if (!file->read && source_file_path(file, search))
		read_lines(file, search);
	file->read = true;
	if (!number || number >= file->starts.count)
		return NULL;
	line = table_get(&file->shown, &number);
	if (!line->text)
		line->text = printable((u8 *)file->text + file->starts.at[number - 1],
				       (u8 *)file->text + file->starts.at[number]);
	return line->text;
}

void source_file_free(struct source_file *file)
{
	struct shown_line *line;

	table_for_each(line, &file->shown)
		free(line->text);
	table_clear(&file->shown);
	vec_free(&file->starts);
	free(file->text);
	free(file->path);
}
