// SPDX-License-Identifier: MIT
#include "base/suggest.h"

#include <ctype.h>

#include "base/memory.h"

#define LENGTH_MAX 96

static char folded(char letter)
{
	return strchr("-_.:", letter) ? '-' : (char)tolower((u8)letter);
}

/* Levenshtein distance, except that swapping two adjacent letters counts as one edit. */
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	u8 cost[LENGTH_MAX + 1][LENGTH_MAX + 1];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			size_t best = i + j;

			if (i && j)
				best = min(min(cost[i - 1][j], cost[i][j - 1]) + 1,
					   cost[i - 1][j - 1] +
						   (folded(a[i - 1]) != folded(b[j - 1])));
			if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) &&
			    folded(a[i - 2]) == folded(b[j - 1]))
				best = min(best, cost[i - 2][j - 2] + 1U);
			cost[i][j] = best;
		}
	}
	return cost[a_length][b_length];
}

void suggestions_consider(struct suggestions *suggestions, const char *name)
{
	size_t length = strnlen(suggestions->typed, LENGTH_MAX), limit = length / 3 + 1;
	struct suggestion entry = { NULL, distance(suggestions->typed, length, name,
						   strnlen(name, LENGTH_MAX)) };

	if (length > 2 && strcasestr(name, suggestions->typed))
		entry.distance = min(entry.distance, limit);
	if (entry.distance > limit)
		return;
	for (size_t i = 0; i < SUGGESTIONS_MAX; i++)
		if (suggestions->best[i].name && !strcmp(suggestions->best[i].name, name))
			return;
	entry.name = xstrdup(name);
	for (size_t i = 0; i < SUGGESTIONS_MAX && entry.name; i++)
		if (!suggestions->best[i].name || entry.distance < suggestions->best[i].distance)
			swap(entry, suggestions->best[i]);
	free(entry.name);
}

char *suggestions_finish(struct suggestions *suggestions)
{
	struct suggestion *best = suggestions->best;
	char *text = best[0].name;

	for (size_t i = 1; i < SUGGESTIONS_MAX && best[i].name; i++) {
		bool last = i + 1 == SUGGESTIONS_MAX || !best[i + 1].name;
		char *longer = xasprintf("%s%s%s", text, last ? " or " : ", ", best[i].name);

		free(text);
		free(best[i].name);
		text = longer;
	}
	return text;
}

bool suggestions_append(struct suggestions *suggestions, const char *lead, struct error *err)
{
	char *nearest __free(memory) = suggestions_finish(suggestions);

	if (nearest)
		error_append(err, "%sdid you mean %s?", lead, nearest);
	return nearest;
}
