// SPDX-License-Identifier: MIT
#include "image/elf_file.h"

#define SECTIONS_MAX (1U << 20)
#define SEGMENTS_MAX 65535U
/* A limit for hostile files. Real sections never overlap. */
#define OVERLAP_MAX 2
/* A .zdebug section begins with "ZLIB" and its size, which is big-endian. */
#define ZDEBUG_SIZE_AT 4

/*
 * Reads a member of the Elf32_@type or Elf64_@type at @offset. We read some members without libelf,
 * because it would allocate or copy as much as they ask for before we could check them.
 */
#define MEMBER(image, offset, type, member)                                        \
	(is_wide(image) ? number_at(image, offset, offsetof(Elf64_##type, member), \
				    sizeof(((Elf64_##type *)0)->member)) :         \
			  number_at(image, offset, offsetof(Elf32_##type, member), \
				    sizeof(((Elf32_##type *)0)->member)))

bool image_is_elf(const struct image *image)
{
	return image->size >= SELFMAG && !memcmp(image->data, ELFMAG, SELFMAG);
}

static bool is_wide(const struct image *image)
{
	return image->data[EI_CLASS] == ELFCLASS64;
}

static bool is_inside(const struct image *image, u64 offset, u64 size)
{
	return offset <= image->size && size <= image->size - offset;
}

/* Returns zero outside the image. */
static u64 number_at(const struct image *image, u64 base, size_t offset, size_t size)
{
	if (!is_inside(image, base, offset + size))
		return 0;
	return elf_load(image->data[EI_DATA] == ELFDATA2MSB, image->data + base + offset, size);
}

static int fail_damaged(const struct image *image, struct error *err)
{
	return fail(err, "%s is a damaged ELF file: copy it again", image->name);
}

/* A table that runs past the end of the file is harmless: libelf treats it as absent. */
static bool is_mostly_holes(const struct image *image, u64 offset, u64 size)
{
	return is_inside(image, offset, size) && size > image_held_size(image);
}

/* A count too large for the ELF header is stored in the first section header. */
static int check_headers(const struct image *image, struct error *err)
{
	u64 table = MEMBER(image, 0, Ehdr, e_shoff), sections = MEMBER(image, 0, Ehdr, e_shnum);
	u64 segments = MEMBER(image, 0, Ehdr, e_phnum);

	if (!sections && table)
		sections = MEMBER(image, table, Shdr, sh_size);
	if (segments == PN_XNUM && table)
		segments = MEMBER(image, table, Shdr, sh_info);
	if (sections > SECTIONS_MAX)
		return fail(err, "%s exceeds the limit of %u sections", image->name, SECTIONS_MAX);
	if (segments > SEGMENTS_MAX)
		return fail(err, "%s exceeds the limit of %u segments", image->name, SEGMENTS_MAX);
	if (is_mostly_holes(image, table, sections * sizeof(Elf32_Shdr)) ||
	    is_mostly_holes(image, MEMBER(image, 0, Ehdr, e_phoff), segments * sizeof(Elf32_Phdr)))
		return fail_damaged(image, err);
	return 0;
}

Elf *elf_open_headers(const struct image *image, struct error *err)
{
	GElf_Ehdr header;
	Elf *elf = NULL;

	if (!image_is_elf(image)) {
		error_format(err, "%s is not an ELF file", image->name);
		return NULL;
	}
	if (image->size >= EI_NIDENT && check_headers(image, err))
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)image->data, image->size);
	if (gelf_getehdr(elf, &header))
		return elf;
	elf_end(elf);
	(void)fail_damaged(image, err);
	return NULL;
}

/* Returns zero unless the section is compressed. */
static u64 unpacked_size(const struct image *image, Elf *elf, const GElf_Shdr *header)
{
	if (header->sh_flags & SHF_COMPRESSED)
		return MEMBER(image, header->sh_offset, Chdr, ch_size);
	if (header->sh_size < ZDEBUG_SIZE_AT + sizeof(u64) ||
	    memcmp(image->data + header->sh_offset, "ZLIB", ZDEBUG_SIZE_AT) != 0 ||
	    strncmp(elf_section_name(elf, header), ".zdebug", strlen(".zdebug")) != 0)
		return 0;
	return elf_load(true, image->data + header->sh_offset + ZDEBUG_SIZE_AT, sizeof(u64));
}

/* A capture omits only SHT_PROGBITS sections, and nothing reads an omitted section. */
static bool may_be_read(const struct image *image, const GElf_Shdr *header)
{
	if (header->sh_type == SHT_PROGBITS)
		return image_holds(image, header->sh_offset, header->sh_size);
	return header->sh_type != SHT_NULL && header->sh_type != SHT_NOBITS &&
	       is_inside(image, header->sh_offset, header->sh_size);
}

static int check_sections(const struct image *image, Elf *elf, struct error *err)
{
	u64 room = (u64)image_held_size(image) * OVERLAP_MAX;
	u64 unpacked_room = (u64)image_held_size(image) * ELF_EXPANSION_MAX + ELF_EXPANSION_FREE;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) || !may_be_read(image, &header))
			continue;
		if (__builtin_sub_overflow(room, header.sh_size, &room))
			return fail(err, "the sections of %s exceed the limit of %d times its size",
				    image->name, OVERLAP_MAX);
		if (__builtin_sub_overflow(unpacked_room, unpacked_size(image, elf, &header),
					   &unpacked_room))
			return fail(
				err,
				"the compressed sections of %s exceed the limit of %d times its size",
				image->name, ELF_EXPANSION_MAX);
	}
	return 0;
}

/* libelf decompresses a string table on look-up, and retries for every name if that fails. */
static int check_strings(const struct image *image, Elf *elf, struct error *err)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_next_section(elf, section, SHT_STRTAB, &header)))
		if (header.sh_flags & SHF_COMPRESSED)
			return fail(
				err,
				"%s has a compressed string table: unpack it with eu-elfcompress",
				image->name);
	return 0;
}

Elf *elf_open(const struct image *image, struct error *err)
{
	Elf *elf = elf_open_headers(image, err);

	if (!elf || (!check_strings(image, elf, err) && !check_sections(image, elf, err)))
		return elf;
	elf_end(elf);
	return NULL;
}

bool elf_has_compressed_section(const struct image *image)
{
	Elf *elf __free(elf) = image_open_elf(image);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && may_be_read(image, &header) &&
		    unpacked_size(image, elf, &header))
			return true;
	return false;
}

bool elf_is_debug_only(const struct image *image)
{
	Elf *elf __free(elf) = elf_open_headers(image, ERROR_IGNORED);
	bool emptied = false;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;
		if (header.sh_type != SHT_NOBITS)
			return false;
		emptied = true;
	}
	return emptied;
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
	GElf_Shdr table;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(elf_getscn(elf, names), &table) ||
	    table.sh_flags & SHF_COMPRESSED)
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && !strcmp(elf_section_name(elf, header), name))
			break;
	return section;
}

Elf_Scn *elf_next_section(Elf *elf, Elf_Scn *section, u32 type, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

Elf_Data elf_section_data(Elf *elf, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_find_section(elf, name, &header);
	Elf_Data *data;

	if (section && header.sh_flags & SHF_COMPRESSED)
		elf_compress(section, 0, 0);
	data = elf_getdata(section, NULL);
	return data && data->d_buf ? *data : (Elf_Data){ 0 };
}

bool elf_relocation_read(Elf_Data *data, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (data && data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ .r_offset = rel.r_offset, .r_info = rel.r_info };
	return true;
}
