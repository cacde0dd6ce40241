// SPDX-License-Identifier: MIT
#include "image/kallsyms.h"

#include <stdlib.h>

/* "ffff800008010000 T _stext", and for a module's symbol a tab and "[name]". */
bool kallsyms_next(FILE *file, struct kallsyms_line *line)
{
	while (file && fgets(line->text, sizeof(line->text), file)) {
		char *rest;

		line->address = strtoull(line->text, &rest, 16);
		if (rest[0] != ' ' || !rest[1] || rest[2] != ' ')
			continue;
		line->type = rest[1];
		line->name = rest + 3;
		rest[3 + strcspn(line->name, "\t\r\n")] = '\0';
		return true;
	}
	return false;
}

bool kallsyms_is_function(const struct kallsyms_line *line)
{
	return strchr("tTwW", line->type) && line->name[0] != '$';
}
