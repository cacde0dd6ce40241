// SPDX-License-Identifier: MIT
#include "input/kernel.h"

#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <xxhash.h>

#include "base/file.h"
#include "image/elf.h"
#include "image/module_stubs.h"
#include "image/symbols.h"

#define KSYM_NAME_LEN 512 /* the kernel's limit on a symbol's name */

struct linked_symbol {
	u64 name; /* hashed */
	u64 address;
};

void kernel_init(struct kernel *kernel, struct search *search)
{
	*kernel = (struct kernel){ .search = search, .exports = TABLE(struct linked_symbol, name) };
}

void kernel_free(struct kernel *kernel)
{
	table_clear(&kernel->exports);
	free(kernel->kcore_directory);
}

static void map_segments(struct kernel *kernel, struct image *image,
			 const struct elf_layout *layout, u64 relocation)
{
	vec_for_each(segment, &layout->segments)
		machine_map(kernel->search->machine, KERNEL_PID,
			    &(struct mapping){ segment->address + relocation,
					       segment->address + relocation + segment->size,
					       segment->offset, .image = image });
}

/* Opens the kallsyms in @directory. A failure is reported through @notice, if that is set. */
static FILE *kallsyms_in(const char *directory, notice_fn *notice)
{
	char *path = xasprintf("%s/kallsyms", directory);
	struct error err;
	FILE *file = kallsyms_open(path, &err);

	if (!file)
		notify(notice, "the kernel's functions have no names: %s", err.text);
	free(path);
	return file;
}

static void kcore_name_functions(struct image *kcore, const struct elf_layout *layout, FILE *file)
{
	struct kallsyms_line line;

	while (kallsyms_next(file, &line)) {
		const struct elf_segment *segment = elf_layout_segment(layout, line.address);

		if (segment && kallsyms_is_function(&line))
			symbols_add(kcore, line.name,
				    line.address - segment->address + segment->offset,
				    segment->offset + segment->size, isupper((u8)line.type));
	}
	if (file)
		fclose(file);
}

struct kcore {
	const struct image *image;
	const struct elf_layout *layout;
};

static const char *kcore_function_at(const void *context, u64 address)
{
	const struct kcore *kcore = context;
	const struct symbol *symbol;
	u64 offset;

	if (!elf_layout_offset(kcore->layout, address, &offset))
		return NULL;
	symbol = symbols_find(kcore->image, offset);
	return symbol && symbol->start == offset ? symbol_name(symbol) : NULL;
}

static void kcore_name_stubs(struct image *kcore, const struct elf_layout *layout)
{
	module_stubs_t stubs = { 0 };
	u64 offset;

	vec_for_each(segment, &layout->by_offset) {
		struct stub_code code = {
			ISA_A64, elf_layout_bytes(layout, kcore, segment->address, segment->size),
			segment->address, .size = segment->size
		};

		if (code.bytes && layout->machine == EM_AARCH64)
			module_stubs_find(&stubs, &code, kcore_function_at,
					  &(struct kcore){ kcore, layout });
	}
	vec_for_each(stub, &stubs)
		if (elf_layout_offset(layout, stub->address, &offset))
			symbols_add(kcore, stub->name, offset, offset + MODULE_STUB_SIZE, false);
	module_stubs_free(&stubs);
}

static bool kcore_map(struct kernel *kernel, const char *directory)
{
	struct image *kcore = machine_new_image(kernel->search->machine, KERNEL_NAME);
	char *path = xasprintf("%s/kcore", directory);
	struct elf_layout layout;
	struct error err;

	if (image_load(kcore, path, &err) || elf_layout_read(&layout, kcore, &err)) {
		notify(kernel->search->options->notice, "not using the recording's kcore: %s",
		       err.text);
	} else {
		map_segments(kernel, kcore, &layout, 0);
		kcore_name_functions(kcore, &layout,
				     kallsyms_in(directory, kernel->search->options->notice));
		kcore_name_stubs(kcore, &layout);
		elf_layout_free(&layout);
		kernel->kcore = kcore;
	}
	free(path);
	return kernel->kcore;
}

static bool kallsyms_has(const char *directory, const char *symbol, u64 address)
{
	FILE *file = kallsyms_in(directory, NULL);
	struct kallsyms_line line;
	bool found = false;

	while (!found && kallsyms_next(file, &line))
		found = line.address == address && !strcmp(line.name, symbol);
	if (file)
		fclose(file);
	return found;
}

/* `perf buildid-cache --kcore` keeps a copy for each boot. KASLR tells them apart. */
static bool kcore_map_cached(struct kernel *kernel, const struct build_id *id, const char *symbol,
			     u64 address)
{
	char *pattern;
	glob_t copies;

	if (!id->size || !kernel->search->cache)
		return false;
	pattern = xasprintf("%s/\\[kernel.kcore]/%s/*", kernel->search->cache,
			    build_id_text(id).digits);
	if (!glob(pattern, 0, NULL, &copies))
		for (size_t i = copies.gl_pathc; !kernel->kcore && i--;)
			if (kallsyms_has(copies.gl_pathv[i], symbol, address))
				kcore_map(kernel, copies.gl_pathv[i]);
	globfree(&copies);
	free(pattern);
	return kernel->kcore;
}

static u64 name_hash(const char *name)
{
	return XXH3_64bits(name, strnlen(name, KSYM_NAME_LEN));
}

static void exports_add(struct kernel *kernel, Elf *elf, Elf_Scn *section, size_t names)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, names, symbol.st_name);
		u64 key = name_hash(name ?: "");
		struct linked_symbol *linked;

		if (symbol.st_shndx == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			continue;
		linked = table_get(&kernel->exports, &key);
		if (!linked->address || GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
			linked->address = symbol.st_value;
	}
}

static void exports_read(struct kernel *kernel)
{
	Elf *elf = image_open_elf(kernel->vmlinux);
	GElf_Shdr header;
	Elf_Scn *section = elf_next_section(elf, NULL, SHT_SYMTAB, &header);

	if (section)
		exports_add(kernel, elf, section, header.sh_link);
	elf_end(elf);
}

static u64 kernel_resolve(void *context, const char *name)
{
	const struct kernel *kernel = context;
	u64 key = name_hash(name);
	const struct linked_symbol *linked = table_find(&kernel->exports, &key);

	return linked ? linked->address + kernel->relocation : 0;
}

static bool vmlinux_find(struct search *search, struct image *image, const struct build_id *id)
{
	const char *root = search->options->symfs ?: "", *release = search->release;

	if (search_try_cache(search, image, id) ||
	    (*root && search_try(search, image, id, "%s/vmlinux", root)))
		return true;
	return *release &&
	       (search_try(search, image, id, "%s/boot/vmlinux-%s", root, release) ||
		search_try(search, image, id, "%s/usr/lib/debug/boot/vmlinux-%s", root, release) ||
		search_try(search, image, id, "%s/usr/lib/debug/lib/modules/%s/vmlinux", root,
			   release) ||
		search_try(search, image, id, "%s/lib/modules/%s/build/vmlinux", root, release));
}

static int vmlinux_load(struct kernel *kernel, const struct build_id *id, struct error *err)
{
	const char *path = kernel->search->options->vmlinux;
	struct image *image = kernel->vmlinux;

	if (!path) {
		vmlinux_find(kernel->search, image, id);
		return 0;
	}
	if (image_load(image, path, err))
		return -1;
	if (!image_is_elf(image))
		return fail(err,
			    "%s is not an ELF file: --vmlinux takes vmlinux, not Image or vmlinuz",
			    path);
	if (!search_try(kernel->search, image, id, "%s", path))
		notify(kernel->search->options->notice, "%s is not the kernel that ran%s%s", path,
		       id->size ? ", whose build ID is " : "", build_id_text(id).digits);
	return 0;
}

static void vmlinux_map(struct kernel *kernel, const char *symbol, u64 address)
{
	struct elf_layout layout;
	struct error err;
	u64 linked;

	if (elf_layout_read(&layout, kernel->vmlinux, &err))
		return;
	exports_read(kernel);
	kernel->relocation = 0;
	linked = kernel_resolve(kernel, symbol);
	/* A stripped vmlinux still starts at _text. */
	if (!linked && !strcmp(symbol, "_text") && layout.segments.count)
		linked = layout.segments.at[0].address;
	if (address && linked)
		kernel->relocation = address - linked;
	else
		notify(kernel->search->options->notice, "%s, so KASLR is taken to be off",
		       address ?
			       "vmlinux has no symbols" :
			       "the recording does not give the kernel's address (kptr_restrict)");
	map_segments(kernel, kernel->vmlinux, &layout, kernel->relocation);
	elf_layout_free(&layout);
}

/* The copy may be from another boot, so compare @symbol with @address to find the KASLR offset. */
static bool name_from_kallsyms(const struct mapping *text, const char *directory,
			       const char *symbol, u64 address)
{
	FILE *file = kallsyms_in(directory, NULL);
	struct kallsyms_line line;
	u64 start = 0;

	if (!file)
		return false;
	while (!start && kallsyms_next(file, &line))
		if (line.address && !strcmp(line.name, symbol))
			start = text->start + line.address - address;
	rewind(file);
	while (start && kallsyms_next(file, &line))
		if (kallsyms_is_function(&line))
			symbols_add(text->image, line.name, line.address - start,
				    text->end - text->start, isupper((u8)line.type));
	fclose(file);
	return start;
}

/* Uses the kallsyms that `perf record` cached, or this machine's if it has not rebooted since. */
static void name_functions(const struct search *search, const struct mapping *text,
			   const struct build_id *id, const char *symbol, u64 address)
{
	char *cached =
		xasprintf("%s/" KERNEL_NAME "/%s", search->cache ?: "", build_id_text(id).digits);
	struct utsname host;

	if (!(id->size && name_from_kallsyms(text, cached, symbol, address)) && !uname(&host) &&
	    !strcmp(host.release, search->release) && kallsyms_has("/proc", symbol, address))
		name_from_kallsyms(text, "/proc", symbol, address);
	free(cached);
}

/* simpleperf may not know where the kernel is, and its symbols then show that. */
static bool name_from_recording(struct search *search, struct mapping text)
{
	const struct recorded_file *file = recorded_names_find(&search->names, KERNEL_NAME);

	if (!file)
		return false;
	if (!text.start) {
		text.start = UINT64_MAX;
		vec_for_each(function, &file->functions)
			text.start = min(text.start, function->address);
		if (text.start < text.end)
			machine_map(search->machine, KERNEL_PID, &text);
	}
	recorded_names_give(&search->names, KERNEL_NAME, text.image, -text.start);
	return true;
}

int kernel_map_text(struct kernel *kernel, u64 start, u64 end, const char *symbol, u64 address,
		    struct error *err)
{
	struct machine *machine = kernel->search->machine;
	struct build_id id = search_expected(kernel->search, KERNEL_NAME);
	struct image *absent;
	struct mapping text;

	if (kernel->vmlinux || kernel->kcore)
		return 0;
	/* An image without code, which gives a name to kernel addresses that nothing else maps. */
	absent = machine_new_image(machine, KERNEL_NAME);
	if (start)
		machine_map(machine, KERNEL_PID,
			    &(struct mapping){ start, end, 0, .image = absent });
	if (kernel->kcore_directory && kcore_map(kernel, kernel->kcore_directory))
		return 0;
	if (!kernel->search->options->vmlinux && kcore_map_cached(kernel, &id, symbol, address))
		return 0;
	kernel->vmlinux = machine_new_image(machine, KERNEL_NAME);
	if (vmlinux_load(kernel, &id, err))
		return -1;
	absent->mismatched = kernel->vmlinux->mismatched;
	vmlinux_map(kernel, symbol, address);
	if (!kernel->sampled || kernel->vmlinux->data)
		return 0;
	text = (struct mapping){ start, end, 0, .image = absent };
	if (!name_from_recording(kernel->search, text) && start)
		name_functions(kernel->search, &text, &id, symbol, address);
	return 0;
}

void kernel_map_module(struct kernel *kernel, u64 start, u64 end, const char *path,
		       const struct build_id *id)
{
	struct search *search = kernel->search;
	struct image *image;

	if (kernel->kcore || start >= end)
		return;
	/* Linking changes the image, so each load has its own. */
	image = search_new_image(search, path, id);
	if (!image->data)
		recorded_names_give(&search->names, path, image, 0);
	if (strcmp(path, path_of(KERNEL_DUMP_FORMAT, start)) != 0)
		module_map(search->machine, image, start, end, kernel_resolve, kernel);
	else
		machine_map(search->machine, KERNEL_PID,
			    &(struct mapping){ start, end, 0, .image = image });
}
