// SPDX-License-Identifier: MIT
/* Finding the function that the user means. */
#include <ctype.h>

#include "analysis/functions.h"
#include "base/text.h"

/* Names are compared by this much of their beginnings. */
#define COMPARED_MAX 64

static bool function_matches(const struct function *function, const char *name)
{
	u64 address;

	if (!strncmp(name, "0x", 2) && text_to_number(name, &address))
		return address - function->address < function->end - function->start ||
		       address - function->runtime < function->end - function->start;
	return function->symbol && symbol_is_named(function->symbol, name);
}

/* Levenshtein's distance, in any letter case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t a_length = strnlen(a, COMPARED_MAX), b_length = strnlen(b, COMPARED_MAX);
	size_t row[COMPARED_MAX + 1];

	for (size_t j = 0; j <= b_length; j++)
		row[j] = j;
	for (size_t i = 0; i < a_length; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 0; j < b_length; j++) {
			size_t replaced = diagonal + (tolower((u8)a[i]) != tolower((u8)b[j]));

			diagonal = row[j + 1];
			row[j + 1] = min(replaced, min(diagonal, row[j]) + 1);
		}
	}
	return row[b_length];
}

/* A near spelling, or else a name that holds @name, as f.isra.0 holds f. The hottest wins a tie. */
static const char *nearest_name(const struct functions *functions, const char *name)
{
	size_t far = strlen(name) / 3 + 2, least = far + 1;
	const char *nearest = NULL;

	vec_for_each(function, &functions->list) {
		const char *other = function_name(function);
		size_t distance = edit_distance(name, other);

		if (distance >= far)
			distance = strcasestr(other, name) ? far : least;
		if (function->symbol && distance < least) {
			least = distance;
			nearest = other;
		}
	}
	return nearest;
}

static int fail_unknown(const struct functions *functions, const char *name, struct error *err)
{
	const char *nearest = nearest_name(functions, name);

	if (nearest)
		return fail(err, "there is no function %s: did you mean %s?", name, nearest);
	if (functions->traced || functions->sampled)
		return fail(
			err,
			"there is no function %s: `tracetool report` lists those that ran, and an inlined one has no name of its own",
			name);
	return fail(err, "there is no function %s: leave the name out to see all of the file",
		    name);
}

static void add_idle_matches(struct functions *functions, const struct binary *binary,
			     const char *name)
{
	const struct symbol *symbol = symbols_from(binary->image, 0);
	u64 bias;

	if (binary->spans.count)
		bias = binary->spans.at->runtime - binary->spans.at->start;
	else if (binary->hits.count)
		bias = binary->hits.at->runtime - binary->hits.at->offset;
	else
		return;
	for (; symbol; symbol = symbols_from(binary->image, symbol->end)) {
		struct function function =
			function_make(binary, symbol, symbol->start, symbol->start + bias);

		if (function_matches(&function, name))
			vec_push(&functions->list, function);
	}
}

int functions_select(struct functions *functions, const char *name, struct error *err)
{
	struct functions all = *functions;
	const struct binary *binary;
	int ret = 0;

	memset(&functions->list, 0, sizeof(functions->list));
	vec_for_each(function, &all.list)
		if (function_matches(function, name))
			vec_push(&functions->list, *function);
	if (!functions->list.count) {
		table_for_each(binary, &functions->binaries)
			add_idle_matches(functions, binary, name);
	}
	if (!functions->list.count)
		ret = fail_unknown(&all, name, err);
	vec_free(&all.list);
	return ret;
}
