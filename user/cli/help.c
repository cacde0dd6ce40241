// SPDX-License-Identifier: MIT
#include "cli/help.h"

#include "base/choice.h"
#include "base/embed.h"
#include "cli/commands.h"

#define TEXTS(F) F(tracetool) COMMANDS(F) F(input) F(sampling) F(target)
#define EMBED_TEXT(name) EMBED(help_of_##name, EMBEDDED("user/cli/help/" #name ".txt"));
#define LIST_TEXT(name) { #name, help_of_##name },

TEXTS(EMBED_TEXT)

static const struct {
	const char *name, *text;
} texts[] = { TEXTS(LIST_TEXT) };

void help_write(FILE *out, const char *name)
{
	const char *line = texts[choice_find(CHOICES(texts), name)].text;

	while (*line) {
		int length = strcspn(line, "\n");
		char part[32];

		if (sscanf(line, ".include %31s", part) == 1)
			help_write(out, part);
		else
			fprintf(out, "%.*s\n", length, line);
		line += length + !!line[length];
	}
}
