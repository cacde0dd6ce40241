/* SPDX-License-Identifier: MIT */
/* Opens an image with libelf, with limits that keep the work proportional to its size. */
#ifndef IMAGE_ELF_FILE_H
#define IMAGE_ELF_FILE_H

#include <gelf.h>

#include "image/image.h"

/* The limit on unpacked sizes, for hostile files. DWARF compresses 3 to 10 times. */
#define ELF_EXPANSION_MAX 100
#define ELF_EXPANSION_FREE (16 * MIB)

DEFINE_FREE(elf, Elf *, elf_end(*it))

bool image_is_elf(const struct image *image);
/* The caller must elf_end() the result. NULL if @image is not ELF, is damaged or is too big. */
Elf *elf_open(const struct image *image, struct error *err);
/* Like elf_open(), but discards the error message. */
#define image_open_elf(image) elf_open(image, ERROR_IGNORED)
/* Like elf_open(), but skips the checks on sections. The caller must not read their contents. */
Elf *elf_open_headers(const struct image *image, struct error *err);

/* Decompressing a section rewrites its header in the image, so callers then work on a copy. */
bool elf_has_compressed_section(const struct image *image);
/* Returns such a copy, in which libelf can unpack every section that is still packed; or NULL. */
struct image *elf_working_copy(const struct image *image, struct error *err);

/* Whether @image is a separate debug file, which has the headers of the code and none of it. */
bool elf_is_debug_only(const struct image *image);

/* Returns "" if the section has no name. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* The first section of that name, or NULL. @elf may be NULL. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* The next section of @type after @section, or the first for NULL. @elf may be NULL. */
Elf_Scn *elf_next_section(Elf *elf, Elf_Scn *section, u32 type, GElf_Shdr *header);
/* Returns the section @name's contents, decompressed. They are empty if there is no such section.
 */
Elf_Data elf_section_data(Elf *elf, const char *name);
/* Reads entry @index of a REL or RELA section. False past the end, or if @data is NULL. */
bool elf_relocation_read(Elf_Data *data, int index, GElf_Rela *rela);

/* Loads a number of 2, 4 or 8 bytes. */
static inline u64 elf_load(bool big_endian, const u8 *from, size_t size)
{
	u64 value = size == sizeof(u64) ? load_le64(from) :
		    size == sizeof(u32) ? load_le32(from) :
					  load_le16(from);

	return big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

#endif
