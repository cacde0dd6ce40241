/* SPDX-License-Identifier: MIT */
/* libelf's view of an image, and the limits that keep work on it in proportion to its size. */
#ifndef IMAGE_ELF_FILE_H
#define IMAGE_ELF_FILE_H

#include <gelf.h>

#include "image/image.h"

bool image_is_elf(const struct image *image);
/* For the caller to elf_end(). NULL if @image is not ELF, is damaged, or is beyond a limit. */
Elf *elf_open(const struct image *image, struct error *err);
/* The same where the cause does not matter. */
Elf *image_open_elf(const struct image *image);
/* The same for a caller that reads no section's contents, whose limits then do not apply. */
Elf *elf_open_headers(const struct image *image, struct error *err);

/* Unpacking one rewrites its header, in the image itself. */
bool elf_has_compressed_section(const struct image *image);

/* Empty if it has none. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* The first section of that name, or NULL. @elf may be NULL. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* The next of that @type after @section, or the first after NULL. Likewise. */
Elf_Scn *elf_next_section(Elf *elf, Elf_Scn *section, u32 type, GElf_Shdr *header);
/* From a REL section, with no addend, or a RELA one. False past the end, or if @data is NULL. */
bool elf_relocation_read(Elf_Data *data, int index, GElf_Rela *rela);

/* A number of 2, 4 or 8 bytes. */
static inline u64 elf_load(bool big_endian, const u8 *from, size_t size)
{
	u64 value = size == sizeof(u64) ? load_le64(from) :
		    size == sizeof(u32) ? load_le32(from) :
					  load_le16(from);

	return big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

#endif
