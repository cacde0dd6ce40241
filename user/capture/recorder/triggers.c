// SPDX-License-Identifier: MIT
#include "capture/recorder/triggers.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/text.h"

/* A C++ name can contain '>', so in one the last '>' starts a limit only if a number follows. */
static char *find_limit(char *spec)
{
	char *mark = strrchr(spec, '>');

	if (!mark || !(strchr(spec, '<') || strstr(spec, "operator")))
		return mark;
	return isdigit((u8)mark[1 + strspn(mark + 1, " .")]) ? mark : NULL;
}

/* The unit is required, because a bare number could mean milliseconds or seconds. */
static bool parse_limit(const char *text, u64 *ns)
{
	return text_to_duration(text, ns) && isalpha((u8)text[strlen(text) - 1]);
}

static int add_function(struct triggers *triggers, char *spec, struct error *err)
{
	struct function_trigger *function = &triggers->functions[triggers->function_count];
	char *limit = find_limit(spec);

	if (triggers->function_count == WATCH_FUNCTIONS_MAX)
		return fail(err, "--trigger can watch at most %d functions", WATCH_FUNCTIONS_MAX);
	if (limit)
		*limit++ = '\0';
	spec = text_trim(spec);
	if (!*spec || strlen(spec) >= sizeof(function->name))
		return fail(err,
			    "--trigger takes crash, exit, signal, FUNCTION or 'FUNCTION>DURATION'");
	if (limit && !parse_limit(text_trim(limit), &function->limit))
		return fail(
			err,
			"--trigger takes a duration and its unit after the >, as in '%s>5ms', not '%s'",
			spec, limit);
	memcpy(function->name, spec, strlen(spec) + 1);
	triggers->function_count++;
	return 0;
}

int triggers_add(struct triggers *triggers, const char *spec, struct error *err)
{
	char *copy __free(memory) = xstrdup(spec), *word = text_trim(copy);

	if (!strcmp(word, "crash"))
		triggers->crash = true;
	else if (!strcmp(word, "exit"))
		triggers->exit = true;
	else if (!strcmp(word, "signal"))
		triggers->signal = true;
	else
		return add_function(triggers, word, err);
	return 0;
}
