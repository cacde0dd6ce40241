// SPDX-License-Identifier: MIT
/* Unpacks sections that zstd compressed, which libelf can do only from 0.189, and not in every
 * build. */
#include <zstd.h>

#include "image/elf_file.h"

#define COMPRESSION_ZSTD 2 /* ELFCOMPRESS_ZSTD, which glibc has from 2.37 */
#define SECTION_ALIGNMENT 8

static u64 aligned(u64 size)
{
	return size + -size % SECTION_ALIGNMENT;
}

static Elf_Scn *next_packed(const struct image *image, Elf *elf, Elf_Scn *section,
			    GElf_Shdr *header, GElf_Chdr *packing)
{
	while ((section = elf_next_section(elf, section, SHT_PROGBITS, header)))
		if (image_holds(image, header->sh_offset, header->sh_size) &&
		    header->sh_flags & SHF_COMPRESSED && gelf_getchdr(section, packing) &&
		    packing->ch_type == COMPRESSION_ZSTD)
			break;
	return section;
}

/* libelf would keep the change to itself, and the copy is opened again later. */
static void store_header(struct image *copy, Elf *elf, size_t index, GElf_Shdr wide)
{
	Elf32_Shdr narrow = { wide.sh_name,	 wide.sh_type,	 wide.sh_flags, wide.sh_addr,
			      wide.sh_offset,	 wide.sh_size,	 wide.sh_link,	wide.sh_info,
			      wide.sh_addralign, wide.sh_entsize };
	size_t size = gelf_fsize(elf, ELF_T_SHDR, 1, EV_CURRENT);
	Elf_Data from = { .d_buf = size == sizeof(wide) ? (void *)&wide : &narrow,
			  .d_type = ELF_T_SHDR,
			  .d_version = EV_CURRENT,
			  .d_size = size };
	Elf_Data to = from;
	GElf_Ehdr file;

	gelf_getehdr(elf, &file);
	if (gelf_xlatetof(elf, &to, &from, file.e_ident[EI_DATA]) &&
	    image_holds(copy, file.e_shoff + index * size, size))
		memcpy((u8 *)copy->data + file.e_shoff + index * size, to.d_buf, size);
}

/* The unpacked sections follow the contents of @image. */
static int unpack(struct image *copy, const struct image *image, Elf *elf, struct error *err)
{
	size_t skip = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	u64 at = aligned(image->size);
	Elf_Scn *section = NULL;
	GElf_Chdr packing;
	GElf_Shdr header;

	while ((section = next_packed(image, elf, section, &header, &packing))) {
		size_t size = ZSTD_decompress((u8 *)copy->data + at, packing.ch_size,
					      image->data + header.sh_offset + skip,
					      header.sh_size - skip);

		if (size != packing.ch_size)
			return fail(err, "a compressed section of %s is damaged: copy it again",
				    image->name);
		header.sh_flags &= ~(u64)SHF_COMPRESSED;
		header.sh_offset = at;
		header.sh_size = size;
		store_header(copy, elf, elf_ndxscn(section), header);
		at += aligned(size);
	}
	return 0;
}

/* elf_open() has checked the sum of the unpacked sizes against its limit. */
struct image *elf_working_copy(const struct image *image, struct error *err)
{
	Elf *elf __free(elf) = elf_open(image, err);
	u64 room = aligned(image->size) - image->size;
	Elf_Scn *section = NULL;
	struct image *copy;
	GElf_Chdr packing;
	GElf_Shdr header;

	if (!elf)
		return NULL;
	while ((section = next_packed(image, elf, section, &header, &packing)))
		room += aligned(packing.ch_size);
	copy = image_duplicate(image, room);
	if (!copy)
		error_format(err, "cannot read the DWARF of %s: %m", image->name);
	else if (!unpack(copy, image, elf, err))
		return copy;
	image_free(copy);
	return NULL;
}
