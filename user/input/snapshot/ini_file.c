// SPDX-License-Identifier: MIT
#include "input/snapshot/ini_file.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#if HAVE_INIH
#include <ini.h>
#endif

#include "base/file.h"
#include "base/text.h"
#include "input/snapshot/path.h"

#define INI_SIZE_MAX (4 * MIB)
#define KEYS_MAX 8192 /* in a section */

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

bool ini_list_has(const char *list, const char *wanted)
{
	size_t length = strlen(wanted);

	for (const char *item = list; length && item; item = strchr(item, ',')) {
		const char *after;

		item += strspn(item, ", \t");
		if (strncasecmp(item, wanted, length) != 0)
			continue;
		after = item + length + strspn(item + length, " \t");
		if (!*after || *after == ',')
			return true;
	}
	return false;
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
	/* From version 59, inih refuses a line that fills its buffer. */
	size--;
	parser->long_value =
		snprintf(out, size, "%s", line) >= size && equals ? trim(equals + 1) : NULL;
	return out;
}

static bool begins_comment(const char *at)
{
	return isblank((u8)at[-1]) && (*at == ';' || !at[1] || isblank((u8)at[1]));
}

/* inih does not support comments after a '#', and does not see all of a long line. */
static char *value_new(const char *text)
{
	char *copy = xstrdup(text), *value;
	size_t length;

	for (char *mark = copy; *mark && (mark = strpbrk(mark + 1, "#;"));)
		if (begins_comment(mark))
			*mark = '\0';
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
	vec_for_each(section, &ini->sections)
		if (section->entries.count > KEYS_MAX)
			return fail(err, "%s: [%s] exceeds the limit of %d keys", ini->name,
				    section->name, KEYS_MAX);
	return 0;
}
#else
static int parse(struct ini *ini __maybe_unused, char *text __maybe_unused, struct error *err)
{
	return fail_unbuilt(err, "reader for snapshot directories", "libinih-dev");
}
#endif

int ini_load(struct ini *ini, const char *directory, const char *name, struct error *err)
{
	char *path = snapshot_path(directory, name);
	char *text = file_read_text(path, INI_SIZE_MAX, &ini->size, err);
	int ret = -1;

	ini->name = text_clean(xstrdup(name));
	if (text && strlen(text) != ini->size)
		error_format(err, "%s has a zero byte, so it is not text: save it as UTF-8",
			     ini->name);
	else if (text)
		ret = parse(ini, text, err);
	free(text);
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
		if (!strcasecmp(entry->key, key) && *entry->value)
			return entry->value;
	return NULL;
}
