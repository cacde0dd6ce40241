// SPDX-License-Identifier: MIT
#include "analysis/profile/binary_choice.h"

#include <strings.h>

/* A shorter string of hex digits could be a file name. */
#define BUILD_ID_DIGITS_MIN 7

bool binary_choice_init(struct binary_choice *choice, const char *name)
{
	struct image *image = image_new(name ?: "");
	struct error ignored;
	bool is_file = name && !image_load(image, name, &ignored);

	*choice = (struct binary_choice){ .name = name };
	if (is_file)
		choice->build_id = image_build_id(image);
	image_free(image);
	return is_file;
}

bool binary_choice_allows(const struct binary_choice *choice, const struct binary *binary)
{
	const char *name = choice->name, *path = binary->image->name;
	const struct build_id *id = &binary->layout.build_id;

	if (!name)
		return true;
	if (choice->build_id.size)
		return build_id_equal(id, &choice->build_id);
	if (strlen(name) >= BUILD_ID_DIGITS_MIN &&
	    !strncasecmp(build_id_text(id).digits, name, strlen(name)))
		return true;
	return !strcmp(name, path) || !strcmp(id->size ? name : basename(name), basename(path));
}

bool binary_choice_prefers(const struct binary_choice *choice, const struct binary *binary)
{
	return binary->spans.count &&
	       (choice->name ? binary_choice_allows(choice, binary) : binary->layout.program);
}

static u64 instructions_in(const struct binary *binary)
{
	u64 sum = 0;

	vec_for_each(span, &binary->spans)
		sum += span->instructions * span->executed;
	return sum;
}

/* Formats the path and build ID, either of which --binary accepts. */
static struct error describe(const struct binary *binary)
{
	const struct build_id *id = &binary->layout.build_id;
	struct build_id_text digits = build_id_text(id);
	struct error text;

	error_format(&text, "%s (build %s)", binary->image->name,
		     id->size ? digits.digits : "unknown");
	return text;
}

int binary_choice_fail(const struct binary_choice *choice, const struct functions *functions,
		       struct error *err)
{
	const struct build_id *id = &choice->build_id;
	const struct binary *binary;

	error_format(err, "nothing ran in %s%s%s%s; these binaries ran:", choice->name,
		     id->size ? " (build " : "", build_id_text(id).digits, id->size ? ")" : "");
	table_for_each(binary, &functions->binaries) {
		struct error before = *err;

		if (binary->spans.count)
			error_format(err, "%s %s", before.text, describe(binary).text);
	}
	return -1;
}

const struct binary *binary_choice_best(const struct binary_choice *choice,
					const struct functions *functions, notice_fn *notice,
					struct error *err)
{
	const struct binary *binary, *best = NULL;
	u64 most = 0;

	table_for_each(binary, &functions->binaries) {
		u64 instructions = instructions_in(binary);

		if (binary_choice_prefers(choice, binary) && (!best || instructions > most)) {
			best = binary;
			most = instructions;
		}
	}
	table_for_each(binary, &functions->binaries)
		if (best && binary != best && binary_choice_prefers(choice, binary))
			notify(notice,
			       "warning: the profile is of %s, and leaves out %s: see --binary",
			       describe(best).text, describe(binary).text);
	if (!best && choice->name)
		binary_choice_fail(choice, functions, err);
	else if (!best)
		error_format(err, "no code of a main executable ran: name a library with --binary");
	return best;
}
