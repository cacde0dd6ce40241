// SPDX-License-Identifier: MIT
#include "base/choice.h"

#include <strings.h>

#include "base/suggest.h"
#include "base/vec.h"

static const char *name_at(struct choices choices, size_t index)
{
	return *(const char *const *)((const char *)choices.table + index * choices.entry_size);
}

int choice_find(struct choices choices, const char *typed)
{
	for (size_t i = 0; i < choices.count; i++)
		if (!strcasecmp(typed, name_at(choices, i)))
			return i;
	return -1;
}

struct error choice_list(struct choices choices, const char *prefix)
{
	struct error list = { 0 };

	for (size_t i = 0; i < choices.count; i++) {
		const char *separator = i + 1 < choices.count ? ", " : " or ";

		error_append(&list, "%s%s%s", i ? separator : "", prefix, name_at(choices, i));
	}
	return list;
}

/* The list of choices is short, so only the closest matches are worth suggesting. */
void choice_suggest(struct choices choices, const char *prefix, const char *typed,
		    struct error *err)
{
	struct suggestions near = { .typed = typed };
	VEC(const char *) names __free(vec) = { 0 };

	for (size_t i = 0; *typed && i < choices.count; i++)
		if (!strncasecmp(name_at(choices, i), typed, strlen(typed)))
			vec_push(&names, name_at(choices, i));
	for (size_t i = 0; *typed && !names.count && i < choices.count; i++)
		suggestions_consider(&near, name_at(choices, i));
	for (size_t i = 0; i < SUGGESTIONS_MAX; i++)
		if (near.best[i].name && near.best[i].distance == near.best[0].distance)
			vec_push(&names, near.best[i].name);
	choices = (struct choices){ names.at, names.count, sizeof(*names.at) };
	if (names.count)
		error_append(err, ": did you mean %s?", choice_list(choices, prefix).text);
	free(suggestions_finish(&near));
}

int choice_take(struct choices choices, const char *option, const char *typed, struct error *err)
{
	int index = choice_find(choices, typed);

	if (index >= 0)
		return index;
	error_format(err, "%s takes %s, not %s", option, choice_list(choices, "").text, typed);
	choice_suggest(choices, "", typed, err);
	return -1;
}
