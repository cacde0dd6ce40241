// SPDX-License-Identifier: MIT
/*
 * In a .ko file, a branch out of its section points to itself until the loader relocates it. We
 * relocate the branches that we can, in a private copy of the image. The others are left out of the
 * mapping, so that they produce a gap and not a wrong path.
 */
#include "input/kernel.h"

#include "image/elf.h"

#define A64_SIZE 4

struct linker {
	struct machine *machine;
	struct image *image, *unlinked;
	u64 start, end;
	module_resolve_fn *resolve;
	void *context;
	Elf *elf;
	struct elf_layout layout;
	u64 placed; /* the size of the code whose addresses are known */
};

/* The loader decides the size of .plt, so the addresses from there on are unknown. */
static bool segment_is_placed(const struct elf_segment *segment)
{
	return segment->size >= A64_SIZE;
}

/* Maps the segments whose addresses are known. Those of .init are elsewhere, and soon freed. */
static void linker_place(struct linker *linker)
{
	u64 size = linker->end - linker->start;

	vec_for_each(segment, &linker->layout.segments) {
		if (!segment_is_placed(segment) || segment->address >= size)
			break;
		linker->placed = min(segment->address + segment->size, size);
		machine_map(linker->machine, KERNEL_PID,
			    &(struct mapping){ linker->start + segment->address,
					       linker->start + linker->placed, segment->offset,
					       .image = linker->image });
	}
}

static bool linker_section(const struct linker *linker, size_t index, GElf_Shdr *header,
			   u64 *address)
{
	if (!gelf_getshdr(elf_getscn(linker->elf, index), header) ||
	    !(header->sh_flags & SHF_EXECINSTR) ||
	    !elf_layout_address(&linker->layout, header->sh_offset, address) ||
	    *address >= linker->placed)
		return false;
	*address += linker->start;
	return true;
}

static u64 linker_symbol(const struct linker *linker, size_t table_index, size_t index)
{
	Elf_Scn *table = elf_getscn(linker->elf, table_index);
	const char *name;
	GElf_Shdr header;
	GElf_Sym symbol;
	u64 address;

	if (!gelf_getshdr(table, &header) || !gelf_getsym(elf_getdata(table, NULL), index, &symbol))
		return 0;
	if (symbol.st_shndx != SHN_UNDEF)
		return linker_section(linker, symbol.st_shndx, &header, &address) ?
			       address + symbol.st_value :
			       0;
	name = elf_strptr(linker->elf, header.sh_link, symbol.st_name);
	return name ? linker->resolve(linker->context, name) : 0;
}

struct branch_field {
	u8 low, width; /* a width of zero: the branch is one that is not linked here */
};

static bool is_branch(u16 machine, u32 type, struct branch_field *field)
{
	*field = (struct branch_field){ 0 };
	if (machine == EM_ARM)
		return type == R_ARM_PC24 || type == R_ARM_CALL || type == R_ARM_JUMP24 ||
		       type == R_ARM_THM_PC22 || type == R_ARM_THM_JUMP24 ||
		       type == R_ARM_THM_JUMP19;
	if (type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26)
		*field = (struct branch_field){ 0, 26 };
	else if (type == R_AARCH64_CONDBR19)
		*field = (struct branch_field){ 5, 19 };
	else if (type == R_AARCH64_TSTBR14)
		*field = (struct branch_field){ 5, 14 };
	return field->width;
}

/* Returns false if the target is out of range, in which case the loader used the PLT. */
static bool branch_link(u8 *code, struct branch_field field, s64 distance)
{
	u32 mask = (BIT(field.width) - 1) << field.low, word;
	s64 words = distance / A64_SIZE;

	if (!field.width || sign_extend(words, field.width) != words)
		return false;
	word = htole32((load_le32(code) & ~mask) | ((u32)words << field.low & mask));
	memcpy(code, &word, sizeof(word));
	return true;
}

static void linker_relocate(struct linker *linker, Elf_Scn *section, const GElf_Shdr *header)
{
	struct branch_field field;
	GElf_Shdr code;
	GElf_Rela rela;
	u64 base;

	if (!linker_section(linker, header->sh_info, &code, &base))
		return;
	for (int i = 0; elf_relocation_read(elf_getdata(section, NULL), i, &rela); i++) {
		u64 offset = code.sh_offset + rela.r_offset, site = base + rela.r_offset, target;

		if (!is_branch(linker->layout.machine, GELF_R_TYPE(rela.r_info), &field) ||
		    rela.r_offset >= code.sh_size || offset > linker->image->size - A64_SIZE)
			continue;
		target = linker_symbol(linker, header->sh_link, GELF_R_SYM(rela.r_info));
		if (!target || !branch_link((u8 *)linker->image->data + offset, field,
					    (s64)(target + rela.r_addend - site)))
			machine_map(linker->machine, KERNEL_PID,
				    &(struct mapping){ site, site + A64_SIZE, offset,
						       .image = linker->unlinked });
	}
}

void module_map(struct machine *machine, struct image *image, u64 start, u64 end,
		module_resolve_fn *resolve, void *context)
{
	struct linker linker = {
		machine, image, NULL, start, end, resolve, context, NULL, { 0 }, 0
	};
	Elf_Scn *section = NULL;
	struct error err;
	GElf_Shdr header;

	linker.unlinked = image->data ? machine_new_image(machine, image->name) : image;
	machine_map(machine, KERNEL_PID,
		    &(struct mapping){ start, end, 0, .image = linker.unlinked });
	linker.elf = elf_open(image, &err);
	if (!linker.elf)
		return;
	elf_layout_read(&linker.layout, image, &err);
	linker_place(&linker);
	while ((section = elf_nextscn(linker.elf, section)))
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
			linker_relocate(&linker, section, &header);
	elf_end(linker.elf);
	elf_layout_free(&linker.layout);
}
