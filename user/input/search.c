// SPDX-License-Identifier: MIT
#include "input/search.h"

#include <dirent.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <xxhash.h>

#include "base/file.h"
#include "image/elf.h"
#include "image/debug_file.h"
#include "image/debuginfod.h"
#include "image/kallsyms.h"
#include "base/procfs.h"
#include "input/apk.h"

/* perf stores at most this much of a build ID. Older versions pad a shorter one with zeros. */
#define RECORDED_ID_SIZE 20

struct expected_build {
	XXH128_hash_t path;
	struct build_id id;
	u64 inode; /* of the last file that was mapped from the path; or zero */
};

struct found_image {
	XXH128_hash_t path_and_id;
	struct image *image;
	u64 code_end; /* the file offset after its last executable segment, or zero */
};

void search_init(struct search *search, struct input *input)
{
	*search = (struct search){ .machine = input->machine,
				   .options = input->options,
				   .input = input,
				   .cache = perf_cache_directory(),
				   .build_ids = TABLE(struct expected_build, path),
				   .images = TABLE(struct found_image, path_and_id) };
	recorded_names_init(&search->names, input->options->notice);
}

void search_free(struct search *search)
{
	table_clear(&search->build_ids);
	table_clear(&search->images);
	recorded_names_free(&search->names);
	free(search->cache);
}

void search_expect(struct search *search, const char *path, const struct build_id *id)
{
	XXH128_hash_t key = XXH3_128bits(path, strlen(path));

	((struct expected_build *)table_get(&search->build_ids, &key))->id = *id;
}

static struct expected_build *find_expected(const struct search *search, const char *path)
{
	XXH128_hash_t key = XXH3_128bits(path, strlen(path));

	return table_find(&search->build_ids, &key);
}

void search_note_inode(struct search *search, const char *path, u64 inode)
{
	struct expected_build *expected = find_expected(search, path);

	if (expected)
		expected->inode = inode;
}

struct build_id search_expected(const struct search *search, const char *path)
{
	const struct expected_build *expected = find_expected(search, path);

	return expected ? expected->id : (struct build_id){ 0 };
}

bool search_is_bytecode(const struct search *search, const char *path)
{
	const struct recorded_file *file = recorded_names_find(&search->names, path);

	return file && file->bytecode;
}

/* Linkers also make IDs of 16 and 8 bytes, and a look-up by ID needs the true size. */
static struct build_id without_padding(struct build_id id)
{
	if (id.size == RECORDED_ID_SIZE && !load_le32(id.bytes + 16))
		id.size = load_le64(id.bytes + 8) ? 16 : 8;
	return id;
}

static bool build_id_matches(const struct build_id *wanted, const struct build_id *found)
{
	return !wanted->size || !memcmp(wanted->bytes, found->bytes, RECORDED_ID_SIZE);
}

static u64 code_end(const struct elf_layout *layout)
{
	u64 end = 0;

	vec_for_each(segment, &layout->segments)
		if (segment->executable)
			end = max(end, segment->offset + segment->size);
	return end;
}

static const struct {
	const char *prefix;
	u16 wide, narrow;
} families[] = {
	{ "aarch64", EM_AARCH64, EM_ARM }, { "arm", EM_AARCH64, EM_ARM },
	{ "x86", EM_X86_64, EM_386 },	   { "i686", EM_X86_64, EM_386 },
	{ "ppc", EM_PPC64, EM_PPC },
};

void search_learn_arch(struct search *search, const char *path)
{
	struct image *image = image_new(path);
	const struct elf_layout *layout = NULL;

	if (!image_load(image, path_of("%s/%s", search->options->symfs, path), ERROR_IGNORED))
		layout = image_layout(image, ERROR_IGNORED);
	for (size_t i = 0; layout && !search->arch[0] && i < ARRAY_SIZE(families); i++)
		if (layout->machine == families[i].wide || layout->machine == families[i].narrow)
			snprintf(search->arch, sizeof(search->arch), "%s", families[i].prefix);
	image_free(image);
}

/* For an architecture that is not listed, accept any code except that of the listed ones. */
static bool runs_on(const char *arch, u16 machine)
{
	bool listed = false;

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		bool own = machine == families[i].wide || machine == families[i].narrow;

		if (!*arch || !strncmp(arch, families[i].prefix, strlen(families[i].prefix)))
			return own;
		listed |= own;
	}
	return !listed;
}

/* A debug file has none of the code, but it can name samples if no other file is found. */
static void set_aside_as_debug(struct image *image)
{
	if (!image->debug) {
		image->debug = image_new(image->name);
		swap(image->debug->data, image->data);
		swap(image->debug->size, image->size);
	}
	image_unload(image);
}

/* Also checks the architecture, so that a host file at the same path is not taken by mistake. */
static bool keep_if_right(const struct search *search, struct image *image,
			  const struct build_id *id)
{
	struct elf_layout layout;
	struct error err;
	bool is_elf = !elf_layout_read(&layout, image, &err);
	bool right = build_id_matches(id, &layout.build_id) &&
		     (!is_elf || runs_on(search->arch, layout.machine));

	image->mismatched = !right || image->mismatched;
	if (right && elf_is_debug_only(image)) {
		set_aside_as_debug(image);
	} else if (right && (!is_elf || !layout.segments.count || code_end(&layout))) {
		image->mismatched = false;
		image_free(image->debug);
		image->debug = NULL;
	} else {
		image_unload(image);
	}
	elf_layout_free(&layout);
	return image->data;
}

bool search_try(const struct search *search, struct image *image, const struct build_id *id,
		const char *format, ...)
{
	char path[PATH_MAX];
	struct error err;
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return length < PATH_MAX && !image_load(image, path, &err) &&
	       keep_if_right(search, image, id);
}

/* An entry is a directory since perf 4.8, and was the file itself before. */
static bool try_cache_at(const struct search *search, struct image *image,
			 const struct build_id *id, const char *root, const char *under)
{
	static const char *const leaves[] = { "/elf", "/vdso", "" };
	struct build_id_text text = build_id_text(id);

	for (size_t i = 0; root && id->size && i < ARRAY_SIZE(leaves); i++)
		if (search_try(search, image, id, "%s%s/.build-id/%.2s/%s%s", root, under,
			       text.digits, text.digits + 2, leaves[i]))
			return true;
	return false;
}

bool search_try_cache(struct search *search, struct image *image, const struct build_id *id)
{
	return try_cache_at(search, image, id, search->options->symfs, "/.debug") ||
	       try_cache_at(search, image, id, search->options->symfs, "") ||
	       try_cache_at(search, image, id, search->cache, "");
}

/* In pipe mode or with -z perf caches nothing, but the recording machine still has its vDSO. */
static void try_own_vdso(const struct search *search, struct image *image,
			 const struct build_id *id)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	bool mismatched = image->mismatched;
	struct utsname host;
	size_t size;

	if (!header || uname(&host) || (!id->size && strcmp(host.release, search->release) != 0))
		return;
	size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	memcpy(image_allocate(image, size), header, size);
	if (!keep_if_right(search, image, id))
		image->mismatched = mismatched;
}

static int is_build(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* The build ID of @name in the cache at @root; empty unless it has just one. */
static struct build_id_text only_build(const char *root, const char *name)
{
	char *path = xasprintf("%s/%s", root, name);
	struct build_id_text only = { "" };
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_build, NULL);

	if (count == 1)
		snprintf(only.digits, sizeof(only.digits), "%.*s", 2 * BUILD_ID_MAX,
			 entries[0]->d_name);
	while (count > 0)
		free(entries[--count]);
	free(entries);
	free(path);
	return only;
}

/*
 * perf 7 caches the vDSO, but records no build ID for it. If a cache has one vDSO and one kernel,
 * and that kernel ran, then so did that vDSO. If there is no kernel to compare, only a cache under
 * --symfs is @trusted.
 */
static bool try_cached_vdso_at(const struct search *search, struct image *image, const char *root,
			       bool trusted)
{
	struct build_id kernel = search_expected(search, KERNEL_NAME);
	struct build_id_text vdso = only_build(root, VDSO_NAME);
	struct build_id_text cached = only_build(root, KERNEL_NAME);

	if (kernel.size && *cached.digits)
		trusted = !strcmp(cached.digits, build_id_text(&kernel).digits);
	return trusted && *vdso.digits &&
	       search_try(search, image, &(struct build_id){ 0 }, "%s/" VDSO_NAME "/%s/vdso", root,
			  vdso.digits);
}

static bool try_cached_vdso(const struct search *search, struct image *image)
{
	const char *symfs = search->options->symfs;
	char *under = xasprintf("%s/.debug", symfs ?: "");
	bool found = symfs && (try_cached_vdso_at(search, image, under, true) ||
			       try_cached_vdso_at(search, image, symfs, true));

	free(under);
	return found || (search->cache && try_cached_vdso_at(search, image, search->cache, false));
}

static bool names_a_file(const char *path)
{
	return path[0] == '/' && path[1] != '/' && strncmp(path, "/dev/", strlen("/dev/")) != 0;
}

/* Tries @path under @root, as a file and then as a member of an archive. */
static bool try_path(struct search *search, struct image *image, const struct build_id *id,
		     const char *root, const char *path)
{
	const char *separator = strstr(path, APK_SEPARATOR);
	struct image *apk __free(image) = NULL;
	struct error err;

	if (search_try(search, image, id, "%s%s", root, path))
		return true;
	if (separator)
		apk = image_open(path_of("%s%.*s", root, (int)(separator - path), path), &err);
	if (!apk)
		return false;
	if (!apk_extract(image, apk, separator + strlen(APK_SEPARATOR), &search->apk_work, &err))
		return keep_if_right(search, image, id);
	notify(search->options->notice, "cannot read %s from %s: %s", basename(image->name),
	       apk->name, err.text);
	return false;
}

static void try_servers(const struct search *search, struct image *image, const struct build_id *id)
{
	struct build_id exact = without_padding(*id);
	char *path __free(memory) =
		debuginfod_fetch(SERVED_EXECUTABLE, &exact, search->options->notice);

	if (path)
		search_try(search, image, id, "%s", path);
}

static void find(struct search *search, struct image *image, const char *path,
		 const struct build_id *id)
{
	const char *symfs = search->options->symfs, *slash = strrchr(path, '/');
	const char *separator = strstr(path, APK_SEPARATOR);

	if (symfs && try_path(search, image, id, path_of("%s/", symfs), path))
		return;
	if (search_try_cache(search, image, id))
		return;
	if (!strcmp(path, VDSO_NAME) && (id->size || !try_cached_vdso(search, image)))
		try_own_vdso(search, image, id);
	if (!names_a_file(path))
		return;
	/* With --symfs, accept a file from any other path only if its build ID matches. */
	if (symfs && id->size && search_try(search, image, id, "%s%s", symfs, slash))
		return;
	if (symfs && id->size && separator &&
	    try_path(search, image, id, symfs, memrchr(path, '/', separator - path)))
		return;
	if ((!symfs || id->size) && !try_path(search, image, id, "", path))
		try_servers(search, image, id);
}

struct image *search_new_image(struct search *search, const char *path, const struct build_id *id)
{
	struct build_id wanted = id->size ? *id : search_expected(search, path);
	struct image *image = machine_new_image(search->machine, path);
	char *copy = xstrdup(path);

	/* A deleted file's replacement is a different file, unless its build ID matches. */
	find(search, image, wanted.size ? procfs_plain_path(copy) : copy, &wanted);
	free(copy);
	return image;
}

/* With no build ID and no --symfs, only a file's inode and age can show that it is the one. */
static bool is_another_file(const struct search *search, const char *path, u64 inode)
{
	struct stat status;

	return !stat(path, &status) &&
	       (status.st_ino != inode || file_is_newer(path, search->input->modified));
}

/* perf reads a path's build ID when the recording ends, so it does not apply to an earlier file. */
static bool was_replaced(const struct search *search, const char *path, u64 inode)
{
	const struct expected_build *expected = find_expected(search, path);

	return inode && expected && expected->inode && expected->inode != inode;
}

static const struct found_image *find_shared(struct search *search, const char *path,
					     const struct build_id *id, u64 inode, u64 offset)
{
	struct build_id wanted = id->size ? *id : search_expected(search, path);
	bool replaced = was_replaced(search, path, inode);
	bool by_inode = replaced ||
			(inode && !wanted.size && !search->options->symfs && names_a_file(path));
	XXH128_hash_t key = XXH3_128bits_withSeed(
		path, strlen(path), by_inode ? inode : XXH3_64bits(wanted.bytes, wanted.size));
	struct found_image *found = table_get(&search->images, &key);
	struct elf_layout layout;
	struct error err;

	if (found->image)
		return found;
	if (search_is_bytecode(search, path)) {
		found->image = machine_new_image(search->machine, path);
	} else if (replaced || (by_inode && is_another_file(search, path, inode))) {
		found->image = machine_new_image(search->machine, path);
		found->image->mismatched = true;
	} else {
		found->image = search_new_image(search, path, id);
		found->image->absent.mapped = !found->image->data;
		found->image->absent.offset = offset;
		found->image->absent.id = without_padding(wanted);
	}
	if (!replaced)
		recorded_names_give(&search->names, path, found->image, offset);
	if (!elf_layout_read(&layout, found->image, &err))
		found->code_end = code_end(&layout);
	elf_layout_free(&layout);
	return found;
}

void search_mapping(struct search *search, struct mapping *mapping, const char *path,
		    const struct build_id *id, u64 inode)
{
	const struct found_image *found = find_shared(search, path, id, inode, mapping->offset);
	u64 size = found->code_end - mapping->offset;

	mapping->image = found->image;
	if (mapping->offset < found->code_end && size < mapping->end - mapping->start)
		mapping->end = mapping->start + size;
}
