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
	notice_fn *notice;
	debug_part_fn *fits; /* if set, this decides in place of @id and @level */
	const void *wanted;
};

static bool has_section(const struct image *image, Elf *elf, const char *name)
{
	GElf_Shdr header;

	return elf_find_section(elf, name, &header) && header.sh_type != SHT_NOBITS &&
	       header.sh_size && image_holds(image, header.sh_offset, header.sh_size);
}

/* Lines need none of these, which libdw then reads only if they are compressed. */
static bool is_dispensable(const char *name, const GElf_Shdr *header)
{
	static const char *const prefixes[] = { ".debug_loc", ".debug_mac",	".debug_frame",
						".debug_pub", ".debug_gnu_pub", ".debug_names" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return !(header->sh_flags & SHF_COMPRESSED);
	return !strstr(name, "debug") && !(header->sh_flags & SHF_COMPRESSED);
}

/* A capture leaves the large sections of a large file out. */
static bool lacks_dwarf(const struct image *image, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while (image->omitted && (section = elf_next_section(elf, section, SHT_PROGBITS, &header)))
		if (!image_holds(image, header.sh_offset, header.sh_size) &&
		    !is_dispensable(elf_section_name(elf, &header), &header))
			return true;
	return false;
}

enum debug_level debug_level(const struct image *image)
{
	Elf *elf = image_open_elf(image);
	enum debug_level level = has_section(image, elf, ".symtab") ? DEBUG_SYMBOLS : DEBUG_NONE;
	bool plain =
		has_section(image, elf, ".debug_info") && has_section(image, elf, ".debug_line");

	if ((plain || has_section(image, elf, ".zdebug_info")) && !lacks_dwarf(image, elf))
		level = DEBUG_DWARF;
	elf_end(elf);
	return level;
}

static bool is_better(const struct hunt *hunt, const struct image *image)
{
	struct build_id id = image_build_id(image);
	struct error err;
	Elf *elf;

	if (hunt->fits)
		return hunt->fits(image, hunt->wanted);
	if (!build_id_equal(&id, hunt->id))
		return false;
	elf = elf_open(image, &err);
	if (!elf)
		notify(hunt->notice, "leaving out a debug file: %s", err.text);
	elf_end(elf);
	return debug_level(image) > hunt->level;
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
		hunt->level = hunt->fits ? DEBUG_DWARF : debug_level(image);
		swap(hunt->best, image);
	}
	if (image)
		image_free(image);
}

static void try_by_id(struct hunt *hunt, const char *root, const char *under, const char *suffix)
{
	if (hunt->id)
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
	if (hunt->fits) {
		try_file(hunt, "%s.dwp", place);
		try_file(hunt, "%.*s%s", (int)(basename(place) - place), place,
			 basename(hunt->name));
	}
}

static void try_root(struct hunt *hunt, const char *root)
{
	try_by_id(hunt, root, SYSTEM_DEBUG, ".debug");
	try_by_name(hunt, root, hunt->name);
	try_file(hunt, "%s" SYSTEM_DEBUG "/%s.debug", root, hunt->name);
}

char *perf_cache_directory(void)
{
	const char *cache = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");

	if (cache)
		return xstrdup(cache);
	return home ? xasprintf("%s/.debug", home) : NULL;
}

static void try_perf_cache(struct hunt *hunt)
{
	char *cache = perf_cache_directory();

	if (cache) {
		try_by_id(hunt, cache, "", "/debug");
		try_by_id(hunt, cache, "", "/elf");
	}
	free(cache);
}

static struct image *hunt_in(struct hunt *hunt, const struct debug_search *search)
{
	if (!search)
		return NULL;
	if (hunt->id)
		hunt->text = build_id_text(hunt->id);
	hunt->notice = search->notice;
	vec_for_each(place, &search->debug)
		try_place(hunt, *place);
	if (search->symfs)
		try_root(hunt, search->symfs);
	try_root(hunt, "");
	try_by_name(hunt, ".", basename(hunt->name));
	try_perf_cache(hunt);
	return hunt->best;
}

struct image *debug_file_find_part(const struct debug_search *search, const char *name,
				   const struct build_id *id, debug_part_fn *fits,
				   const void *wanted)
{
	return hunt_in(&(struct hunt){ .name = name, .id = id, .fits = fits, .wanted = wanted },
		       search);
}

const struct image *debug_file_of(const struct image *image)
{
	struct image *cache = (struct image *)image;

	if (!image->debug_sought) {
		struct build_id id = image_build_id(image);
		struct hunt hunt = { .name = image->name, .id = &id, .level = debug_level(image) };

		cache->debug = id.size ? hunt_in(&hunt, image->search) : NULL;
		cache->debug_sought = true;
	}
	return image->debug ?: image;
}
