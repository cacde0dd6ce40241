// SPDX-License-Identifier: MIT
#include "image/debug_file.h"

#include "base/file.h"
#include "image/debug_match.h"
#include "image/debuginfod.h"
#include "image/elf.h"

#define SYSTEM_DEBUG "/usr/lib/debug"

struct debug_lookup {
	const char *name;
	const struct build_id *id;
	struct build_id_text text;
	struct image *best;
	enum debug_level level;
	notice_fn *notice;
	struct debug_identity identity;
	debug_part_fn *fits; /* if set, replaces the test of @identity and @level */
	const void *wanted;
	const char *given;	   /* the user's path that is being tried, or NULL */
	struct debug_usage *usage; /* of @given, or NULL */
	struct debug_usage *best_usage;
	bool best_is_unsure;
	struct error stale; /* why the file that .gnu_debuglink names was refused; or empty */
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

static bool has_linked_name(const struct debug_lookup *lookup, const struct image *file)
{
	return !strcmp(basename(file->name), lookup->identity.link);
}

/* A file that the user names is tried for every image, but is meant for one of a similar name. */
static void note_mismatch(struct debug_lookup *lookup, const struct image *file, const char *why)
{
	bool itself = lookup->given && !strcmp(file->name, lookup->given);
	const char *name = basename(lookup->name);

	if (itself && !has_linked_name(lookup, file) &&
	    strncmp(basename(file->name), name, strlen(name)) != 0)
		debug_usage_note(lookup->usage, OUTCOME_UNRELATED,
				 "it fits no file that needed one: it %s", why);
	else
		debug_usage_note(lookup->usage, OUTCOME_REFUSED, "%s %s",
				 itself ? "it" : file->name, why);
	if (!lookup->given && has_linked_name(lookup, file) && debug_level(file) > lookup->level)
		error_format(&lookup->stale, "%s is not used: it %s", file->name, why);
}

static bool is_better(struct debug_lookup *lookup, const struct image *file)
{
	Elf *elf __free(elf) = NULL;
	enum debug_match match;
	struct error err, why;

	if (lookup->fits)
		return lookup->fits(file, lookup->wanted);
	elf = elf_open(file, &err);
	match = debug_match(&lookup->identity, file, lookup->given, &why);
	if (!elf) {
		debug_usage_note(lookup->usage, OUTCOME_REFUSED, "%s", err.text);
		if (match && !lookup->usage)
			notify(lookup->notice, "leaving out a debug file: %s", err.text);
	} else if (!match) {
		note_mismatch(lookup, file, why.text);
	} else if (debug_level(file) <= lookup->level) {
		debug_usage_note(lookup->usage, OUTCOME_REFUSED,
				 "%s adds no symbols or source lines to %s", file->name,
				 lookup->name);
	} else {
		lookup->best_is_unsure = match == MATCH_LAYOUT;
		return true;
	}
	return false;
}

static void try_file(struct debug_lookup *lookup, const char *path)
{
	struct image *image __free(image) =
		lookup->level == DEBUG_DWARF ? NULL : image_open(path, ERROR_IGNORED);

	if (image && is_better(lookup, image)) {
		debug_usage_note(lookup->best_usage, OUTCOME_SUPERSEDED, "%s has more for %s",
				 image->name, lookup->name);
		lookup->level = lookup->fits ? DEBUG_DWARF : debug_level(image);
		lookup->best_usage = lookup->usage;
		swap(lookup->best, image);
	}
}

static void try_by_id(struct debug_lookup *lookup, const char *root, const char *under,
		      const char *suffix)
{
	if (lookup->id && lookup->id->size)
		try_file(lookup, path_of("%s%s/.build-id/%.2s/%s%s", root, under,
					 lookup->text.digits, lookup->text.digits + 2, suffix));
}

/* Tries @leaf in place of the last part of @name, and in a .debug directory there. */
static void try_beside(struct debug_lookup *lookup, const char *directory, const char *name,
		       const char *leaf)
{
	const char *slash = *directory && *name != '/' ? "/" : "";
	int length = basename(name) - name;

	try_file(lookup, path_of("%s%s%.*s%s", directory, slash, length, name, leaf));
	try_file(lookup, path_of("%s%s%.*s.debug/%s", directory, slash, length, name, leaf));
}

static void try_by_name(struct debug_lookup *lookup, const char *directory, const char *name)
{
	try_beside(lookup, directory, name, basename(name));
	try_beside(lookup, directory, name, path_of("%s.debug", basename(name)));
	if (*lookup->identity.link)
		try_beside(lookup, directory, name, lookup->identity.link);
}

static void try_root(struct debug_lookup *lookup, const char *root)
{
	try_by_id(lookup, root, SYSTEM_DEBUG, ".debug");
	try_by_name(lookup, root, lookup->name);
	try_by_name(lookup, path_of("%s" SYSTEM_DEBUG, root), lookup->name);
}

static void try_debug_path(struct debug_lookup *lookup, const char *path)
{
	bool known = lookup->id && lookup->id->size;

	if (lookup->best && lookup->level == DEBUG_DWARF)
		debug_usage_note(lookup->usage, OUTCOME_SUPERSEDED, "%s was found first, for %s",
				 lookup->best->name, lookup->name);
	debug_usage_note(lookup->usage, OUTCOME_NOTHING_THERE,
			 "it has nothing for the files that needed it, such as %s%s%s",
			 lookup->name, known ? ", which is build " : "", lookup->text.digits);
	try_file(lookup, path);
	try_by_id(lookup, path, "", ".debug");
	try_by_name(lookup, path, basename(lookup->name));
	try_root(lookup, path);
	if (lookup->fits) {
		try_file(lookup, path_of("%s.dwp", path));
		try_file(lookup, path_of("%.*s%s", (int)(basename(path) - path), path,
					 basename(lookup->name)));
	}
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

static void try_servers(struct debug_lookup *lookup)
{
	char *path __free(memory) = NULL;

	if (lookup->id && lookup->level != DEBUG_DWARF)
		path = debuginfod_fetch(SERVED_DEBUG_FILE, lookup->id, lookup->notice);
	if (path)
		try_file(lookup, path);
}

static void try_standard_places(struct debug_lookup *lookup, const char *symfs)
{
	if (symfs) {
		try_root(lookup, symfs);
		try_by_name(lookup, symfs, basename(lookup->name));
	}
	try_root(lookup, "");
	try_by_name(lookup, ".", basename(lookup->name));
	try_perf_cache(lookup);
	try_servers(lookup);
}

static struct image *look_up(struct debug_lookup *lookup, const struct debug_search *search)
{
	if (!search || lookup->level == DEBUG_DWARF)
		return NULL;
	if (lookup->id)
		lookup->text = build_id_text(lookup->id);
	lookup->notice = search->notice;
	for (size_t i = 0; i < search->debug.count; i++) {
		lookup->given = search->debug.at[i];
		lookup->usage = i < search->usage.count ? &search->usage.at[i] : NULL;
		try_debug_path(lookup, lookup->given);
	}
	lookup->given = NULL;
	lookup->usage = NULL;
	if (lookup->fits || lookup->identity.id.size || *lookup->identity.link)
		try_standard_places(lookup, search->symfs);
	debug_usage_raise(lookup->best_usage, OUTCOME_USED);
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

static struct image *find_debug_file(const struct image *image)
{
	struct debug_lookup lookup = { .name = image->name,
				       .id = &lookup.identity.id,
				       .identity = debug_identity_of(image),
				       .level = debug_level(image) };
	struct image *found = NULL;

	if (lookup.id->size || image_is_elf(image))
		found = look_up(&lookup, image->search);
	if (found && lookup.best_is_unsure)
		image_notify(
			image,
			"warning: %s has no build ID or .gnu_debuglink, so %s is matched only by its sections' addresses and sizes",
			image->name, found->name);
	else if (!found && *lookup.stale.text)
		image_notify(image, "warning: %s", lookup.stale.text);
	return found;
}

const struct image *debug_file_of(const struct image *image)
{
	struct image *cache = (struct image *)image;

	if (!image->debug_sought) {
		/* The search for an absent file may have met a debug file in its place. */
		struct image *found = find_debug_file(image);

		if (found)
			swap(cache->debug, found);
		image_free(found);
		cache->debug_sought = true;
	}
	return image->debug ?: image;
}

struct error debug_file_advice(const struct image *image)
{
	struct debug_identity identity = debug_identity_of(image);
	struct error advice;

	if (identity.id.size)
		error_format(
			&advice,
			"install its debug package, %sor give --debug the debug file of build %s",
			debuginfod_has_servers() ? "" : "set DEBUGINFOD_URLS, ",
			build_id_text(&identity.id).digits);
	else
		error_format(&advice, "it has no build ID, so give --debug its %s%s",
			     *identity.link ? "debug file, " : "unstripped build", identity.link);
	return advice;
}
