// SPDX-License-Identifier: MIT
#include "image/source_file.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/text.h"

#define TAB_WIDTH 8
/* Generated code can be all on one line. */
#define LINE_LENGTH_MAX 1000

static char *resolve(const char *directory, const char *name)
{
	char *joined = xasprintf("%s%s%s", directory, *directory ? "/" : "", name);
	struct stat status;
	char *path =
		!stat(joined, &status) && S_ISREG(status.st_mode) ? realpath(joined, NULL) : NULL;

	free(joined);
	return path;
}

/* A tree that has moved keeps the ends of its paths. The longest that is there is the best. */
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
		file->path = find(search, file->name);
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
static void split(struct source_file *file, const u8 *at, const u8 *end)
{
	at += text_mark_size(at, end - at);
	while (at < end) {
		const u8 *start = at;

		while (at < end && *at != '\n' && *at != '\r')
			at++;
		vec_push(&file->lines, printable(start, at));
		if (end - at >= 2 && !memcmp(at, "\r\n", 2))
			at++;
		at += at < end;
	}
}

const char *source_file_line(struct source_file *file, const struct debug_search *search,
			     u64 number)
{
	if (!file->read && source_file_path(file, search)) {
		struct image *contents = image_new(file->path);
		struct error err;

		if (!image_load(contents, file->path, &err))
			split(file, contents->data, contents->data + contents->size);
		image_free(contents);
	}
	file->read = true;
	return number - 1 < file->lines.count ? file->lines.at[number - 1] : NULL;
}

void source_file_free(struct source_file *file)
{
	vec_for_each(line, &file->lines)
		free(*line);
	vec_free(&file->lines);
	free(file->path);
}
