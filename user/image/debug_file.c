// SPDX-License-Identifier: MIT
#include "image/debug_file.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "image/elf.h"

#define SYSTEM_DEBUG "/usr/lib/debug"

struct hunt {
	const char *name;
	const struct build_id *id;
	struct build_id_text text;
	struct image *best;
	enum debug_level level;
};

/* A capture leaves the large sections of a large file out, and they read as zeros. */
static bool has_section(const struct image *image, Elf *elf, const char *name)
{
	GElf_Shdr header;

	return elf_find_section(elf, name, &header) && header.sh_type != SHT_NOBITS &&
	       header.sh_offset < image->size && image->size - header.sh_offset >= sizeof(u32) &&
	       (header.sh_type != SHT_PROGBITS || load_le32(image->data + header.sh_offset));
}

enum debug_level debug_level(const struct image *image)
{
	Elf *elf = image_open_elf(image);
	enum debug_level level = DEBUG_NONE;

	if (has_section(image, elf, ".symtab"))
		level = DEBUG_SYMBOLS;
	if ((has_section(image, elf, ".debug_info") && has_section(image, elf, ".debug_line")) ||
	    has_section(image, elf, ".zdebug_info"))
		level = DEBUG_DWARF;
	elf_end(elf);
	return level;
}

static bool is_better(const struct hunt *hunt, const struct image *image)
{
	struct build_id id = image_build_id(image);

	return build_id_equal(&id, hunt->id) && debug_level(image) > hunt->level;
}

static __printf(2, 3) void try_file(struct hunt *hunt, const char *format, ...)
{
	char path[PATH_MAX];
	struct image *image;
	struct error err;
	va_list args;

	if (hunt->level == DEBUG_DWARF)
		return;
	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	image = image_new(path);
	if (!image_load(image, path, &err) && is_better(hunt, image)) {
		hunt->level = debug_level(image);
		swap(hunt->best, image);
	}
	if (image)
		image_free(image);
}

static void try_by_id(struct hunt *hunt, const char *root, const char *under, const char *suffix)
{
	try_file(hunt, "%s%s/.build-id/%.2s/%s%s", root, under, hunt->text.digits,
		 hunt->text.digits + 2, suffix);
}

static void try_by_name(struct hunt *hunt, const char *directory, const char *name)
{
	const char *slash = *directory ? "/" : "", *base = basename(name);

	try_file(hunt, "%s%s%s", directory, slash, name);
	try_file(hunt, "%s%s%s.debug", directory, slash, name);
	try_file(hunt, "%s%s%.*s.debug/%s.debug", directory, slash, (int)(base - name), name, base);
}

static void try_place(struct hunt *hunt, const char *place)
{
	try_file(hunt, "%s", place);
	try_by_id(hunt, place, "", ".debug");
	try_by_name(hunt, place, basename(hunt->name));
	try_by_name(hunt, place, hunt->name);
}

static void try_root(struct hunt *hunt, const char *root)
{
	try_by_id(hunt, root, SYSTEM_DEBUG, ".debug");
	try_by_name(hunt, root, hunt->name);
	try_file(hunt, "%s" SYSTEM_DEBUG "/%s.debug", root, hunt->name);
}

static void try_perf_cache(struct hunt *hunt)
{
	const char *cache = getenv("PERF_BUILDID_DIR"), *root = cache ?: getenv("HOME");

	if (!root)
		return;
	try_by_id(hunt, root, cache ? "" : "/.debug", "/debug");
	try_by_id(hunt, root, cache ? "" : "/.debug", "/elf");
}

struct image *debug_file_find(const struct debug_search *search, const char *name,
			      const struct build_id *id, enum debug_level level)
{
	struct hunt hunt = { .name = name, .id = id, .text = build_id_text(id), .level = level };

	if (!search || !id->size)
		return NULL;
	vec_for_each(place, &search->debug)
		try_place(&hunt, *place);
	if (search->symfs)
		try_root(&hunt, search->symfs);
	try_root(&hunt, "");
	try_by_name(&hunt, ".", basename(name));
	try_perf_cache(&hunt);
	return hunt.best;
}

const struct image *debug_file_of(const struct image *image)
{
	struct image *cache = (struct image *)image;

	if (!image->debug_sought) {
		struct build_id id = image_build_id(image);

		cache->debug = debug_file_find(image->search, image->name, &id, debug_level(image));
		cache->debug_sought = true;
	}
	return image->debug ?: image;
}
