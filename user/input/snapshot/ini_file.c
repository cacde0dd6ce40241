// SPDX-License-Identifier: MIT
#include "input/snapshot/ini_file.h"

#include <ctype.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "input/snapshot/path.h"

#define INI_SIZE_MAX (4 * MIB)
#define KEYS_MAX 8192 /* in a section */

char *ini_list_next(char **list)
{
	while (*list) {
		char *item = text_trim(strsep(list, ","));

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

/* Cuts off a comment, which follows a blank. A '#' begins one only if it stands alone. */
static char *without_comment(char *text)
{
	for (char *at = text; *at && (at = strpbrk(at + 1, "#;"));)
		if (isblank((u8)at[-1]) && (*at == ';' || !at[1] || isblank((u8)at[1])))
			*at = '\0';
	return text_trim(text);
}

static char *value_new(char *text)
{
	size_t length;

	text = without_comment(text);
	length = strlen(text);
	if (length >= 2 && text[0] == '"' && strchr(text + 1, '"') == text + length - 1)
		return allocated(strndup(text + 1, length - 2));
	return xstrdup(text);
}

/*
 * Returns false if @line is malformed. *@section is the name of a section that has no entry yet.
 * A colon may stand for the equals sign, but "PC(size:64)=0" has one in its key.
 */
static bool parse_line(struct ini *ini, char *line, const char **section)
{
	char *end = *line == '[' ? strchr(line, ']') : strchr(line, '=') ?: strchr(line, ':');

	if (!*line || *line == ';' || *line == '#')
		return true;
	if (!end)
		return false;
	*end = '\0';
	if (*line == '[') {
		*section = text_trim(line + 1);
		return true;
	}
	if (*section)
		vec_push(&ini->sections, (struct ini_section){ .name = xstrdup(*section) });
	*section = NULL;
	vec_push(&vec_last(&ini->sections)->entries,
		 (struct ini_entry){ xstrdup(text_trim(line)), value_new(end + 1) });
	return true;
}

static int parse(struct ini *ini, char *text, struct error *err)
{
	const char *name = "";

	for (int line = 1; text; line++)
		if (!parse_line(ini, text_trim(text_take_line(&text)), &name))
			return fail(err, "%s: line %d is neither [SECTION] nor KEY=VALUE",
				    ini->name, line);
	vec_for_each(section, &ini->sections)
		if (section->entries.count > KEYS_MAX)
			return fail(err, "%s: [%s] exceeds the limit of %d keys", ini->name,
				    section->name, KEYS_MAX);
	return 0;
}

int ini_load(struct ini *ini, const char *directory, const char *name, struct error *err)
{
	char *path __free(memory) = snapshot_path(directory, name);
	char *text __free(memory) = file_read_text(path, INI_SIZE_MAX, &ini->size, err);

	ini->name = text_clean(xstrdup(name));
	if (text && strlen(text) != ini->size)
		return fail(err, "%s has a zero byte, so it is not text: save it as UTF-8",
			    ini->name);
	return text ? parse(ini, text, err) : -1;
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
