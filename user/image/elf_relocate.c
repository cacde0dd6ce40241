// SPDX-License-Identifier: MIT
/* Applies the relocations to the DWARF of an object file or a kernel module. */
#include "image/elf.h"

static const struct {
	u32 machine, type, size;
} absolute[] = {
	{ EM_AARCH64, R_AARCH64_ABS32, 4 }, { EM_AARCH64, R_AARCH64_ABS64, 8 },
	{ EM_PPC64, R_PPC64_ADDR32, 4 },    { EM_PPC64, R_PPC64_ADDR64, 8 },
	{ EM_X86_64, R_X86_64_32, 4 },	    { EM_X86_64, R_X86_64_64, 8 },
	{ EM_ARM, R_ARM_ABS32, 4 },
};

struct relocator {
	Elf *code; /* a debug file has the same sections, at other offsets */
	const struct elf_layout *layout;
	Elf_Data *symbols, *target;
};

static size_t field_size(const struct elf_layout *layout, u64 type)
{
	for (size_t i = 0; i < ARRAY_SIZE(absolute); i++)
		if (absolute[i].machine == layout->machine && absolute[i].type == type)
			return absolute[i].size;
	return 0;
}

static u64 section_address(const struct relocator *relocator, size_t index)
{
	GElf_Shdr header;
	u64 address = 0;

	if (gelf_getshdr(elf_getscn(relocator->code, index), &header) &&
	    header.sh_flags & SHF_EXECINSTR)
		elf_layout_address(relocator->layout, header.sh_offset, &address);
	return address;
}

static void apply(const struct relocator *relocator, const GElf_Rela *rela, bool has_addend)
{
	const struct elf_layout *layout = relocator->layout;
	size_t size = field_size(layout, GELF_R_TYPE(rela->r_info));
	GElf_Sym symbol;
	u64 value;
	u8 *field;

	if (!size || size > relocator->target->d_size ||
	    rela->r_offset > relocator->target->d_size - size ||
	    !gelf_getsym(relocator->symbols, GELF_R_SYM(rela->r_info), &symbol))
		return;
	field = (u8 *)relocator->target->d_buf + rela->r_offset;
	value = section_address(relocator, symbol.st_shndx) + symbol.st_value +
		(has_addend ? (u64)rela->r_addend : elf_layout_load(layout, field, size));
	for (size_t i = 0; i < size; i++)
		field[layout->big_endian ? size - 1 - i : i] = value >> 8 * i;
}

/* Returns false if the target cannot be decompressed, so that the caller stops retrying. */
static bool relocate_section(struct relocator *relocator, Elf *elf, Elf_Scn *relocations,
			     const GElf_Shdr *about)
{
	Elf_Scn *target = elf_getscn(elf, about->sh_info);
	Elf_Data *data = elf_getdata(relocations, NULL);
	GElf_Shdr header;
	GElf_Rela rela;

	if (!gelf_getshdr(target, &header) || header.sh_flags & SHF_ALLOC)
		return true;
	if (header.sh_flags & SHF_COMPRESSED && elf_compress(target, 0, 0) < 0)
		return false;
	relocator->symbols = elf_getdata(elf_getscn(elf, about->sh_link), NULL);
	relocator->target = elf_getdata(target, NULL);
	if (!relocator->target || !relocator->target->d_buf)
		return true;
	for (int i = 0; elf_relocation_read(data, i, &rela); i++)
		apply(relocator, &rela, about->sh_type == SHT_RELA);
	return true;
}

void elf_relocate_dwarf(Elf *elf, const struct image *image, const struct elf_layout *layout)
{
	struct relocator relocator = { .code = image_open_elf(image), .layout = layout };
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
		    !relocate_section(&relocator, elf, section, &header))
			break;
	elf_end(relocator.code);
}
