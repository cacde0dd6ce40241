// SPDX-License-Identifier: MIT
#include "image/kallsyms.h"

#include <stdlib.h>
#include <ctype.h>

#include "base/file.h"
#include "base/memory.h"

#define KALLSYMS_SIZE_MAX (128 * MIB)

FILE *kallsyms_open(const char *path, struct error *err)
{
	size_t length;
	char *text __free(memory) = file_read_text(path, KALLSYMS_SIZE_MAX, &length, err);
	FILE *file;

	if (!text)
		return NULL;
	file = allocated(fmemopen(NULL, length + 1, "w+"));
	fwrite(text, 1, length, file);
	rewind(file);
	return file;
}

/* "ffff800008010000 T _stext", and for a module's symbol a tab and "[name]". */
bool kallsyms_next(FILE *file, struct kallsyms_line *line)
{
	static const char blanks[] = " \t\r\n";

	while (file && fgets(line->text, sizeof(line->text), file)) {
		char *rest, *type;

		line->address = strtoull(line->text, &rest, 16);
		if (rest == line->text || !isblank((u8)*rest))
			continue;
		type = strtok_r(rest, blanks, &rest);
		line->name = type && !type[1] ? strtok_r(NULL, blanks, &rest) : NULL;
		if (line->name) {
			line->type = *type;
			line->module = strtok_r(NULL, blanks, &rest);
			return true;
		}
	}
	return false;
}

bool kallsyms_is_function(const struct kallsyms_line *line)
{
	return strchr("tTwW", line->type) && line->name[0] != '$';
}
