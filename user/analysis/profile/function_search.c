// SPDX-License-Identifier: MIT
/* Finds functions by the name or address that the user gave. */
#include "analysis/profile/functions.h"
#include "base/suggest.h"
#include "base/text.h"

bool function_matches(const struct function *function, const char *name)
{
	u64 address;

	name = name_without_image(name, function->binary->image);
	if (!strncmp(name, "0x", 2) && text_to_number(name, &address))
		return address - function->address < function->end - function->start ||
		       address - function->runtime < function->end - function->start;
	return function->symbol && symbol_is_named(function->symbol, name);
}

static int fail_unknown(const struct functions *functions, const char *name, struct error *err)
{
	struct suggestions near = { .typed = name };
	char *nearest;

	/* The hottest come first, and so win a tie. */
	vec_for_each(function, &functions->list)
		if (function->symbol)
			suggestions_consider(&near, function_name(function));
	nearest = suggestions_finish(&near);
	if (nearest) {
		error_format(err, "there is no function %s: did you mean %s?", name, nearest);
		free(nearest);
		return -1;
	}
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

int functions_fail_unseen(const struct functions *functions, const char *name, bool is_part,
			  struct error *err)
{
	struct functions idle = { 0 };
	const struct binary *binary;

	table_for_each(binary, &functions->binaries)
		add_idle_matches(&idle, binary, name);
	if (!idle.list.count)
		return fail_unknown(functions, name, err);
	vec_free(&idle.list);
	return fail(err,
		    "%s was not seen to run%s: `tracetool report` lists the functions that ran",
		    name, is_part ? " in the chosen part" : "");
}
