// SPDX-License-Identifier: MIT
#include "snippet/source.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"

#define DIRECTIVE_PREFIX "LLVM-EXEGESIS-"
#define SECTION_PREFIX "TRACETOOL-"
#define SNIPPET_SIZE_MAX MIB
#define SHOWN_TEXT_MAX 40

/* If @line has a comment that begins with @prefix, cuts it off and returns what follows. */
static char *take_comment(char *line, const char *prefix)
{
	char *found = strcasestr(line, prefix), *start = found;

	if (!found || isdigit(found[strlen(prefix)])) /* a version, as in "llvm-exegesis-17" */
		return NULL;
	while (start > line && isblank(start[-1]))
		start--;
	if (start == line || !strchr("#/", start[-1]))
		return NULL;
	while (start > line && strchr("#/", start[-1]))
		start--;
	*start = '\0';
	return found + strlen(prefix);
}

static bool is_code(const char *line)
{
	line += strspn(line, " \t");
	return *line && *line != '#' && strncmp(line, "//", 2) != 0;
}

static void note_syntax(struct snippet *snippet, const char *line)
{
	static const struct {
		const char *name, *with_prefix, *without;
	} syntaxes[] = {
		{ ".att_syntax", SYNTAX_DEFAULT, ".att_syntax noprefix" },
		{ ".intel_syntax", ".intel_syntax prefix", ".intel_syntax noprefix" },
	};
	char *code __free(memory) = allocated(strndup(line, strcspn(line, "#"))), *rest = code;

	while (rest) {
		char *statement = strsep(&rest, ";");
		const char *name = strtok_r(statement, " \t", &statement) ?: "";

		for (size_t i = 0; i < ARRAY_SIZE(syntaxes); i++)
			if (!strcasecmp(name, syntaxes[i].name))
				snippet->syntax = strstr(statement, "noprefix") ?
							  syntaxes[i].without :
							  syntaxes[i].with_prefix;
	}
}

static int enter_section(char *text, bool *in_setup, struct error *err)
{
	const char *name = strtok_r(text, " \t", &text) ?: "";

	*in_setup = !strcasecmp(name, "SETUP");
	if (!*in_setup && strcasecmp(name, "MEASURE") != 0)
		return fail(err, "unknown section %s: there are SETUP and MEASURE", name);
	return 0;
}

static int read_line(struct snippet *snippet, char *text, u32 number, bool *in_setup,
		     struct error *err)
{
	char *directive = take_comment(text, DIRECTIVE_PREFIX);
	char *section = take_comment(text, SECTION_PREFIX);

	if (is_code(text))
		vec_push(*in_setup ? &snippet->setup : &snippet->body,
			 (struct snippet_line){ xstrdup(text), number, snippet->syntax });
	note_syntax(snippet, text);
	if (directive)
		return directive_apply(snippet, directive, number, err);
	return section ? enter_section(section, in_setup, err) : 0;
}

static int parse(struct snippet *snippet, char *text, struct error *err)
{
	bool in_setup = false;
	u32 number = 0;

	if (!snippet->harness)
		return fail(err, "snippets run only on x86-64, AArch64 and ppc64le");
	while (text) {
		if (read_line(snippet, text_take_line(&text), ++number, &in_setup, err))
			return fail_in(err, "%s:%u", snippet->name, number);
	}
	if (in_setup && !snippet->body.count)
		return fail(
			err,
			"%s: it has only set-up code: start the measured part with `# " SECTION_PREFIX
			"MEASURE`",
			snippet->name);
	return 0;
}

static void snippet_init(struct snippet *snippet, char *name)
{
	*snippet = (struct snippet){ harness_of_host(), text_clean(name), .loop_register = -1 };
}

/* Returns the text, to free(); or NULL. */
static char *read_text(FILE *file, struct error *err)
{
	char *bytes __free(memory) = xcalloc(SNIPPET_SIZE_MAX + 1, 1), *text = NULL;
	size_t size = fread(bytes, 1, SNIPPET_SIZE_MAX + 1, file), length = 0;

	error_format(err, "it is not text: a snippet is assembly, saved as UTF-8");
	if (ferror(file))
		error_format(err, "%m");
	else if (size > SNIPPET_SIZE_MAX)
		error_format(err, "a snippet is at most 1 MiB");
	else
		text = text_of_file(bytes, size, &length);
	if (text && strlen(text) == length)
		return text;
	free(text);
	return NULL;
}

int snippet_from_file(struct snippet *snippet, const char *path, struct error *err)
{
	bool piped = !strcmp(path, "-");
	char *text __free(memory) = NULL;
	FILE *file;

	snippet_init(snippet, xstrdup(piped ? "stdin" : path));
	file = piped ? stdin : fopen(path, "re");
	if (!file)
		return fail(err, "cannot open %s: %m", path);
	text = read_text(file, err);
	if (!piped)
		fclose(file);
	return text ? parse(snippet, text, err) : fail_in(err, "cannot read %s", snippet->name);
}

/* Names a -s snippet after its last line, because directives come first. */
static char *name_of_text(const char *text)
{
	size_t end = strlen(text), start;

	while (end && isspace(text[end - 1]))
		end--;
	for (start = end; start && text[start - 1] != '\n';)
		start--;
	while (start < end && isblank(text[start]))
		start++;
	return xasprintf("%.*s%s", (int)min(end - start, SHOWN_TEXT_MAX), text + start,
			 end - start > SHOWN_TEXT_MAX ? "..." : "");
}

int snippet_from_text(struct snippet *snippet, const char *text, struct error *err)
{
	char *copy __free(memory) = xstrdup(text);

	snippet_init(snippet, name_of_text(text));
	return parse(snippet, copy, err);
}

void snippet_free(struct snippet *snippet)
{
	vec_for_each(line, &snippet->setup)
		free(line->text);
	vec_for_each(line, &snippet->body)
		free(line->text);
	vec_for_each(value, &snippet->values) {
		free(value->name);
		vec_free(&value->pattern);
	}
	vec_free(&snippet->setup);
	vec_free(&snippet->body);
	vec_free(&snippet->registers);
	vec_free(&snippet->values);
	vec_free(&snippet->maps);
	free(snippet->name);
}
