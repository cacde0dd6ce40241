// SPDX-License-Identifier: MIT
#include "image/debug_file.h"

#include "base/file.h"
#include "image/elf.h"

#define SYSTEM_DEBUG "/usr/lib/debug"

struct debug_lookup {
	const char *name;
	const struct build_id *id;
	struct build_id_text text;
	struct image *best;
	enum debug_level level;
	notice_fn *notice;
	debug_part_fn *fits; /* if set, replaces the test of @id and @level */
	const void *wanted;
};

static bool has_section(const struct image *image, Elf *elf, const char *name)
{
	GElf_Shdr header;

	return elf_find_section(elf, name, &header) && header.sh_type != SHT_NOBITS &&
	       header.sh_size && image_holds(image, header.sh_offset, header.sh_size);
}

/* Source lines need none of these sections, and libdw reads them only if they are compressed. */
static bool is_dispensable(const char *name, const GElf_Shdr *header)
{
	static const char *const prefixes[] = { ".debug_loc", ".debug_mac",	".debug_frame",
						".debug_pub", ".debug_gnu_pub", ".debug_names" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return !(header->sh_flags & SHF_COMPRESSED);
	return !strstr(name, "debug") && !(header->sh_flags & SHF_COMPRESSED);
}

/* Whether a needed section is missing: a capture omits the large sections of a large file. */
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
	Elf *elf __free(elf) = image_open_elf(image);
	enum debug_level level = has_section(image, elf, ".symtab") ? DEBUG_SYMBOLS : DEBUG_NONE;
	bool plain =
		has_section(image, elf, ".debug_info") && has_section(image, elf, ".debug_line");

	if ((plain || has_section(image, elf, ".zdebug_info")) && !lacks_dwarf(image, elf))
		level = DEBUG_DWARF;
	return level;
}

static bool is_better(const struct debug_lookup *lookup, const struct image *image)
{
	struct build_id id = image_build_id(image);
	Elf *elf __free(elf) = NULL;
	struct error err;

	if (lookup->fits)
		return lookup->fits(image, lookup->wanted);
	if (!build_id_equal(&id, lookup->id))
		return false;
	elf = elf_open(image, &err);
	if (!elf)
		notify(lookup->notice, "leaving out a debug file: %s", err.text);
	return debug_level(image) > lookup->level;
}

static void try_file(struct debug_lookup *lookup, const char *path)
{
	struct image *image __free(image) =
		lookup->level == DEBUG_DWARF ? NULL : image_open(path, ERROR_IGNORED);

	if (image && is_better(lookup, image)) {
		lookup->level = lookup->fits ? DEBUG_DWARF : debug_level(image);
		swap(lookup->best, image);
	}
}

static void try_by_id(struct debug_lookup *lookup, const char *root, const char *under,
		      const char *suffix)
{
	if (lookup->id)
		try_file(lookup, path_of("%s%s/.build-id/%.2s/%s%s", root, under,
					 lookup->text.digits, lookup->text.digits + 2, suffix));
}

static void try_by_name(struct debug_lookup *lookup, const char *directory, const char *name)
{
	const char *slash = *directory ? "/" : "", *base = basename(name);

	try_file(lookup, path_of("%s%s%s", directory, slash, name));
	try_file(lookup, path_of("%s%s%s.debug", directory, slash, name));
	try_file(lookup, path_of("%s%s%.*s.debug/%s.debug", directory, slash, (int)(base - name),
				 name, base));
}

static void try_debug_path(struct debug_lookup *lookup, const char *path)
{
	try_file(lookup, path);
	try_by_id(lookup, path, "", ".debug");
	try_by_name(lookup, path, basename(lookup->name));
	try_by_name(lookup, path, lookup->name);
	if (lookup->fits) {
		try_file(lookup, path_of("%s.dwp", path));
		try_file(lookup, path_of("%.*s%s", (int)(basename(path) - path), path,
					 basename(lookup->name)));
	}
}

static void try_root(struct debug_lookup *lookup, const char *root)
{
	try_by_id(lookup, root, SYSTEM_DEBUG, ".debug");
	try_by_name(lookup, root, lookup->name);
	try_file(lookup, path_of("%s" SYSTEM_DEBUG "/%s.debug", root, lookup->name));
}

char *perf_cache_directory(void)
{
	const char *cache = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");

	if (cache)
		return xstrdup(cache);
	return home ? xasprintf("%s/.debug", home) : NULL;
}

static void try_perf_cache(struct debug_lookup *lookup)
{
	char *cache __free(memory) = perf_cache_directory();

	if (cache) {
		try_by_id(lookup, cache, "", "/debug");
		try_by_id(lookup, cache, "", "/elf");
	}
}

static struct image *look_up(struct debug_lookup *lookup, const struct debug_search *search)
{
	if (!search)
		return NULL;
	if (lookup->id)
		lookup->text = build_id_text(lookup->id);
	lookup->notice = search->notice;
	vec_for_each(path, &search->debug)
		try_debug_path(lookup, *path);
	if (search->symfs)
		try_root(lookup, search->symfs);
	try_root(lookup, "");
	try_by_name(lookup, ".", basename(lookup->name));
	try_perf_cache(lookup);
	return lookup->best;
}

struct image *debug_file_find_part(const struct debug_search *search, const char *name,
				   const struct build_id *id, debug_part_fn *fits,
				   const void *wanted)
{
	return look_up(
		&(struct debug_lookup){ .name = name, .id = id, .fits = fits, .wanted = wanted },
		search);
}

const struct image *debug_file_of(const struct image *image)
{
	struct image *cache = (struct image *)image;

	if (!image->debug_sought) {
		struct build_id id = image_build_id(image);
		struct debug_lookup lookup = { .name = image->name,
					       .id = &id,
					       .level = debug_level(image) };

		cache->debug = id.size ? look_up(&lookup, image->search) : NULL;
		cache->debug_sought = true;
	}
	return image->debug ?: image;
}
