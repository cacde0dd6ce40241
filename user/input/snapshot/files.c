// SPDX-License-Identifier: MIT
#include "input/snapshot/files.h"

#include <ctype.h>
#include <dirent.h>
#include <iconv.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>
#if HAVE_INIH
#include <ini.h>
#endif

#include "base/text.h"
#include "image/image.h"

#define INI_SIZE_MAX (4 * MIB)

/* Respells the last part of @path, at @part, as its directory has it. */
static void match_case(char *path, char *part)
{
	const struct dirent *entry;
	DIR *directory;

	if (!access(path, F_OK))
		return;
	part[-1] = '\0';
	directory = opendir(path);
	part[-1] = '/';
	if (!directory)
		return;
	while ((entry = readdir(directory)))
		if (!strcasecmp(entry->d_name, part))
			memcpy(part, entry->d_name, strlen(part));
	closedir(directory);
}

char *snapshot_path(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", name[0] == '/' ? "" : directory, name);
	char *part = path + strlen(path) - strlen(name);

	if (!access(path, F_OK))
		return path;
	for (;;) {
		char *end = part + strcspn(part, "/\\");
		bool last = !*end;

		*end = '\0';
		match_case(path, part);
		if (last)
			return path;
		*end = '/';
		part = end + 1;
	}
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((u8)end[-1]))
		*--end = '\0';
	return text + strspn(text, " \t");
}

char *ini_list_next(char **list)
{
	while (*list) {
		char *item = trim(strsep(list, ","));

		if (*item)
			return item;
	}
	return NULL;
}

#if HAVE_INIH
/* inih ends a key at a colon too, but "PC(size:64)" is a key. */
#define HIDDEN_COLON '\x7f'

struct parser {
	struct ini *ini;
	char *rest;
	const char *long_value; /* of a line that inih's buffer cannot hold */
	bool new_section;
};

static void replace(char *text, const char *end, char from, char to)
{
	for (; text < end; text++)
		if (*text == from)
			*text = to;
}

/* Lines go to inih without their indentation, which it would take for a continuation. */
static char *parser_line(char *out, int size, void *context)
{
	struct parser *parser = context;
	char *line = parser->rest, *end, *equals;

	if (!*line)
		return NULL;
	end = line + strcspn(line, "\r\n");
	parser->rest = end + (strncmp(end, "\r\n", 2) ? *end != '\0' : 2);
	*end = '\0';
	line = trim(line);
	equals = strchr(line, '=');
	if (equals)
		replace(line, equals, ':', HIDDEN_COLON);
	parser->new_section |= *line == '[';
	parser->long_value =
		snprintf(out, size, "%s", line) >= size && equals ? trim(equals + 1) : NULL;
	return out;
}

/* inih has already taken off a comment that begins with a semicolon. */
static char *value_new(const char *text)
{
	char *copy = xstrdup(text), *value;
	size_t length;

	for (char *hash = copy; *hash && (hash = strchr(hash + 1, '#'));) {
		if (isblank((u8)hash[-1]) && (!hash[1] || isblank((u8)hash[1]))) {
			*hash = '\0';
			break;
		}
	}
	value = trim(copy);
	length = strlen(value);
	if (length >= 2 && value[0] == '"' && strchr(value + 1, '"') == value + length - 1)
		value++, length -= 2;
	memmove(copy, value, length);
	copy[length] = '\0';
	return copy;
}

static int parser_entry(void *context, const char *section, const char *key, const char *value)
{
	struct parser *parser = context;
	struct ini_entry entry = { xstrdup(key), value_new(parser->long_value ?: value) };

	if (parser->new_section) {
		char *name = xstrdup(section);

		vec_push(&parser->ini->sections,
			 (struct ini_section){ .name = xstrdup(trim(name)) });
		parser->new_section = false;
		free(name);
	}
	replace(entry.key, entry.key + strlen(key), HIDDEN_COLON, ':');
	vec_push(&vec_last(&parser->ini->sections)->entries, entry);
	return true;
}

static int parse(struct ini *ini, char *text, struct error *err)
{
	struct parser parser = { .ini = ini, .new_section = true };
	int line;

	parser.rest = text;
	line = ini_parse_stream(parser_line, &parser, parser_entry, &parser);
	if (line)
		return fail(err, "%s: line %d is neither [SECTION] nor KEY=VALUE", ini->name, line);
	return 0;
}
#else
static int parse(struct ini *ini __maybe_unused, char *text __maybe_unused, struct error *err)
{
	return fail_unbuilt(err, "reader for snapshot directories", "libinih-dev");
}
#endif

static bool begins_with(const struct image *file, const char *mark)
{
	return file->size >= strlen(mark) && !memcmp(file->data, mark, strlen(mark));
}

/* PowerShell's redirection and Notepad's "Unicode" write UTF-16. */
static char *text_from_utf16(const struct image *file)
{
	size_t left = file->size, room = 2 * file->size;
	char *text = xcalloc(room + 1, 1), *from = (char *)file->data, *to = text;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)converter != -1) {
		iconv(converter, &from, &left, &to, &room);
		iconv_close(converter);
	}
	return text;
}

static char *text_from(const struct image *file)
{
	size_t mark = text_mark_size(file->data, file->size);

	if (begins_with(file, "\xff\xfe") || begins_with(file, "\xfe\xff"))
		return text_from_utf16(file);
	return allocated(strndup((const char *)file->data + mark, file->size - mark));
}

int ini_load(struct ini *ini, const char *directory, const char *name, struct error *err)
{
	char *path = snapshot_path(directory, name);
	struct image *file = image_new(name);
	int ret = image_load(file, path, err);

	ini->name = xstrdup(file->name);
	if (!ret && file->size > INI_SIZE_MAX)
		ret = fail(err, "%s is over %zu MiB, too large for an ini file", ini->name,
			   INI_SIZE_MAX / MIB);
	if (!ret) {
		char *text = text_from(file);

		ret = parse(ini, text, err);
		free(text);
	}
	image_free(file);
	free(path);
	return ret;
}

void ini_free(struct ini *ini)
{
	vec_for_each(section, &ini->sections) {
		vec_for_each(entry, &section->entries) {
			free(entry->key);
			free(entry->value);
		}
		vec_free(&section->entries);
		free(section->name);
	}
	vec_free(&ini->sections);
	free(ini->name);
}

const struct ini_section *ini_section(const struct ini *ini, const char *name)
{
	static const struct ini_section empty;

	vec_for_each(section, &ini->sections)
		if (!strcasecmp(section->name, name))
			return section;
	return &empty;
}

const char *ini_value(const struct ini_section *section, const char *key)
{
	vec_for_each(entry, &section->entries)
		if (!strcasecmp(entry->key, key))
			return entry->value;
	return NULL;
}
