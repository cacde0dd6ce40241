// SPDX-License-Identifier: MIT
#include "target/code_search.h"

#include <unistd.h>

#include "base/suggest.h"
#include "base/text.h"
#include "image/elf.h"
#include "image/symbols.h"
#include "target/files.h"
#include "target/kernel_search.h"

struct code_search {
	const struct target *target;
	file_list files;
	place_list *places;
	size_t before; /* the length of @places before this search */
	bool indirect; /* the function was found, but is an IFUNC resolver */
};

static bool found(const struct code_search *search)
{
	return search->places->count > search->before;
}

static void add(struct code_search *search, const char *path, struct code_place place)
{
	place.path = xstrdup(path);
	vec_push(search->places, place);
}

enum place_kind place_kind_of(const char *symbol, const char *function)
{
	size_t length = strlen(function);

	if (strncmp(symbol, function, length) != 0 || (symbol[length] && symbol[length] != '.'))
		return PLACE_RANGE;
	if (!symbol[length])
		return PLACE_FUNCTION;
	return strstr(symbol, ".cold") || strstr(symbol, ".part") ? PLACE_PART : PLACE_CLONE;
}

static int add_functions(struct code_search *search, const char *path, const struct image *image,
			 const char *name, struct error *err)
{
	for (const struct symbol *symbol = symbols_from(image, 0); symbol;
	     symbol = symbols_from(image, symbol->end)) {
		struct code_place place = { NULL, symbol->start, symbol->end, PLACE_FUNCTION };

		if (!symbol_is_named(symbol, name))
			place.kind = place_kind_of(symbol_name(symbol), name);
		search->indirect = place.kind == PLACE_FUNCTION && symbol_is_resolver(symbol);
		if (search->indirect)
			return fail(
				err,
				"%s is an IFUNC resolver, which only chooses an implementation at load time: give the implementation that `tracetool report` shows, or its address range",
				name);
		if (place.kind != PLACE_RANGE)
			add(search, path, place);
	}
	return 0;
}

static void consider_file(struct suggestions *near, const char *path)
{
	struct image *image __free(image) = image_open(path, ERROR_IGNORED);

	for (const struct symbol *symbol = image ? symbols_from(image, 0) : NULL; symbol;
	     symbol = symbols_from(image, symbol->end))
		suggestions_consider(near, symbol_name(symbol));
}

/* Appends the closest names, if there are any, to @err. */
static int fail_near(struct suggestions *near, struct error *err)
{
	suggestions_append(near, "; or ", err);
	return -1;
}

/* Adds the file's executable bytes that lie within the link addresses @range. */
static void add_code(struct code_search *search, const char *path, const struct elf_layout *layout,
		     struct code_place range)
{
	vec_for_each(segment, &layout->segments) {
		u64 start = max(range.start, segment->address);
		u64 end = min(range.end, segment->address + segment->size);
		u64 shift = segment->offset - segment->address;

		if (segment->executable && start < end)
			add(search, path,
			    (struct code_place){ .start = start + shift, .end = end + shift });
	}
}

static bool is_range(const char *what)
{
	return !strncasecmp(what, "0x", 2);
}

static int parse_range(const char *text, struct code_place *range, struct error *err)
{
	char *start __free(memory) = xstrdup(text), *end = start;

	strsep(&end, "-");
	if (end && is_range(end) && text_to_number(start, &range->start) &&
	    text_to_number(end, &range->end) && range->start < range->end)
		return 0;
	return fail(err, "%s is not a range of addresses such as 0x1000-0x1200", text);
}

/* @what is a function, a range, or empty for everything. */
static int search_file(struct code_search *search, const char *path, const char *what,
		       struct error *err)
{
	struct code_place range = { .end = UINT64_MAX };
	struct image *image __free(image) = NULL;

	if (is_range(what) && parse_range(what, &range, err))
		return -1;
	image = image_open(path, err);
	if (!image || !image_layout(image, err))
		return -1;
	if (*what && !is_range(what))
		return add_functions(search, path, image, what, err);
	add_code(search, path, image->layout, range);
	return 0;
}

/* "libc" names libc.so.6, and not libcrypt.so.1. */
static const char *find_file(const struct code_search *search, const char *name)
{
	size_t length = strlen(name);

	vec_for_each(file, &search->files) {
		const char *base = basename(file->name);

		if (!strcmp(file->name, name) ||
		    (length && !strncmp(base, name, length) && strchr(".-", base[length])))
			return file->path;
	}
	return strchr(name, '/') || !access(name, F_OK) ? name : NULL;
}

static int search_named_file(struct code_search *search, const char *what, const char *name,
			     struct error *err)
{
	const char *path = find_file(search, name);
	struct suggestions near = { .typed = what };

	if (!strcmp(name, KERNEL_FILE) || (!path && kernel_has_part(name)))
		return kernel_search(what, name, search->places, err);
	if (!path)
		return fail(
			err,
			"%s is neither the program, one of its libraries, nor a loaded module: give its path",
			name);
	if (search_file(search, path, what, err))
		return -1;
	if (found(search))
		return 0;
	if (!*what || is_range(what))
		return fail(err, "%s has no code%s%s: see `objdump -d`", name, *what ? " at " : "",
			    what);
	consider_file(&near, path);
	error_format(err, "%s has no function %s: it may have been inlined or stripped", name,
		     what);
	return fail_near(&near, err);
}

static int search_anywhere(struct code_search *search, const char *what, struct error *err)
{
	struct suggestions near = { .typed = what };
	struct code_place range = { 0 };

	if (is_range(what)) {
		if (parse_range(what, &range, err))
			return -1;
		vec_push(search->places, range);
		return 0;
	}
	/* A file that cannot be read, such as a script, is passed over. */
	vec_for_each(file, &search->files) {
		int ret = *what ? search_file(search, file->path, what, err) : 0;

		if (found(search) || search->indirect)
			return ret;
	}
	if (find_file(search, what) || kernel_has_part(what))
		return search_named_file(search, "", what, err);
	vec_for_each(file, &search->files)
		consider_file(&near, file->path);
	error_format(err, "there is no function %s in %s: name its file with %s@FILE", what,
		     search->target->scope == TARGET_CPUS ? "any known file" :
							    "the program or its libraries",
		     what);
	return fail_near(&near, err);
}

/* A path may contain '@' too. The '@' is a separator only if no '/' comes before it. */
int code_search(const char *spec, const struct target *target, place_list *places,
		struct error *err)
{
	struct code_search search = { target, target_files(target), places, places->count, false };
	char *what __free(memory) = xstrdup(spec), *file = what;
	int ret;

	if (spec[strcspn(spec, "/@")] == '@')
		strsep(&file, "@");
	ret = file == what ? search_anywhere(&search, what, err) :
			     search_named_file(&search, what, file, err);
	file_list_free(&search.files);
	return ret;
}

void place_list_free(place_list *places)
{
	vec_for_each(place, places)
		free(place->path);
	vec_free(places);
}
