// SPDX-License-Identifier: MIT
#include <sys/stat.h>

#if HAVE_LIBDW
#include "image/dwarf_file.h"

#include "base/text.h"
#include "image/debug_file.h"

/* The limit on a chain of references between DIEs, which can loop in a damaged file. */
#define ORIGINS_MAX 16
/* .debug_sup begins with a version of two bytes and a flag. */
#define SUP_NAME_AT 3

int dwarf_file_open(struct dwarf_file *opened, const struct image *file, const struct image *image,
		    const struct elf_layout *layout, struct error *err)
{
	if (layout->relocatable || elf_has_compressed_section(file)) {
		opened->owned = elf_working_copy(file, err);
		if (!opened->owned)
			return -1;
	}
	opened->elf = image_open_elf(opened->owned ?: file);
	if (layout->relocatable)
		elf_relocate_dwarf(opened->elf, image, layout);
	opened->dwarf = dw.begin_elf(opened->elf, DWARF_C_READ, NULL);
	return 0;
}

bool dwarf_file_adopt(struct dwarf_file *opened, struct image *file)
{
	if (file && elf_has_compressed_section(file)) {
		opened->owned = elf_working_copy(file, ERROR_IGNORED);
		image_free(file);
	} else {
		opened->owned = file;
	}
	if (opened->owned) {
		opened->elf = image_open_elf(opened->owned);
		opened->dwarf = dw.begin_elf(opened->elf, DWARF_C_READ, NULL);
	}
	return opened->dwarf;
}

void dwarf_file_close(struct dwarf_file *opened)
{
	dw.end(opened->dwarf);
	elf_end(opened->elf);
	image_free(opened->owned);
	free(opened->unit_file);
}

bool path_is_special(const char *path)
{
	struct stat status;

	return !stat(path, &status) && !S_ISREG(status.st_mode);
}

/* Reads the name and checksum in DWARF 5's .debug_sup. Returns NULL if @elf has none. */
static const char *read_sup(Elf *elf, struct build_id *checksum)
{
	Elf_Data data = elf_section_data(elf, ".debug_sup");
	const u8 *bytes = data.d_buf, *end, *length;

	if (data.d_size <= SUP_NAME_AT)
		return NULL;
	end = bytes + data.d_size;
	length = memchr(bytes + SUP_NAME_AT, 0, data.d_size - SUP_NAME_AT);
	if (!length || ++length == end || *length > BUILD_ID_MAX || *length >= end - length)
		return NULL;
	checksum->size = *length;
	memcpy(checksum->bytes, length + 1, checksum->size);
	return (const char *)bytes + SUP_NAME_AT;
}

/* The older .gnu_debugaltlink has a build ID instead of the checksum. */
static const char *read_link(const struct dwarf_file *main, struct build_id *id)
{
	const void *bytes;
	const char *name;
	ssize_t size = dw.gnu_debugaltlink(main->dwarf, &name, &bytes);

	if (size <= 0)
		return read_sup(main->elf, id);
	id->size = min(size, BUILD_ID_MAX);
	memcpy(id->bytes, bytes, id->size);
	return name;
}

static bool is_supplement(const struct image *candidate, const void *wanted)
{
	struct build_id id = image_build_id(candidate);
	struct image *copy __free(image) =
		id.size ? NULL : elf_working_copy(candidate, ERROR_IGNORED);

	if (copy) {
		Elf *elf __free(elf) = image_open_elf(copy);
		const char *name = read_sup(elf, &id);

		/* In the supplementary file itself, the name is empty. */
		id.size = name && !*name ? id.size : 0;
	}
	return id.size && build_id_equal(&id, wanted);
}

/* libdw's own search ignores --symfs and --debug, and knows only .gnu_debugaltlink. */
bool dwarf_file_link(struct dwarf_file *main, struct dwarf_file *shared, const struct image *file,
		     const struct image *image)
{
	struct build_id id = { 0 };
	const char *name = read_link(main, &id);
	int directory = basename(file->name) - file->name;
	char *path __free(memory) = NULL;

	if (!name)
		return true;
	path = xasprintf("%.*s%s", name[0] == '/' ? 0 : directory, file->name, name);
	if (dwarf_file_adopt(shared,
			     debug_file_find_part(image->search, path, &id, is_supplement, &id)))
		dw.setalt(main->dwarf, shared->dwarf);
	else
		image_notify(
			image,
			"part of the DWARF of %s is in %s, which is not here, so some functions are left out: see --debug",
			image->name, text_clean(path));
	return shared->dwarf || !path_is_special(name);
}

/* libdw resolves DW_FORM_ref_sup4 in the wrong file. The GNU form is encoded the same way. */
static Dwarf_Die *follow(Dwarf_Attribute *attribute, Dwarf_Die *result)
{
	if (attribute && attribute->form == DW_FORM_ref_sup4)
		attribute->form = DW_FORM_GNU_ref_alt;
	return dw.formref_die(attribute, result);
}

Dwarf_Attribute *die_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *result)
{
	Dwarf_Die origin;

	for (int i = 0; die && i < ORIGINS_MAX; i++) {
		if (dw.attr(die, name, result))
			return result;
		die = follow(dw.attr(die, DW_AT_abstract_origin, result) ?:
				     dw.attr(die, DW_AT_specification, result),
			     &origin);
	}
	return NULL;
}

const char *die_string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dw.formstring(die_attribute(die, name, &attribute));
}

u64 die_number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dw.formudata(die_attribute(die, name, &attribute), &value) ? 0 : value;
}

#endif
