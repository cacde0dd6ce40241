// SPDX-License-Identifier: MIT
#include "image/elf.h"

/* Look-ups go through the segments one by one. A module built with a section a function has most.
 */
#define SEGMENTS_MAX 4096

bool image_is_elf(const struct image *image)
{
	return image->size >= SELFMAG && !memcmp(image->data, ELFMAG, SELFMAG);
}

Elf *image_open_elf(const struct image *image)
{
	GElf_Ehdr header;
	Elf *elf;

	if (!image_is_elf(image))
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)image->data, image->size);
	if (gelf_getehdr(elf, &header))
		return elf;
	elf_end(elf);
	return NULL;
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	const char *found;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, header))
			continue;
		found = elf_strptr(elf, names, header->sh_name);
		if (found && !strcmp(found, name))
			break;
	}
	return section;
}

struct build_id image_build_id(const struct image *image)
{
	struct elf_layout layout;
	struct error err;

	elf_layout_read(&layout, image, &err);
	elf_layout_free(&layout);
	return layout.build_id;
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

static void read_notes(struct build_id *id, Elf *elf, u64 offset, u64 size, u64 alignment)
{
	size_t at = 0, name, content;
	Elf_Data *data;
	GElf_Nhdr note;

	if (id->size)
		return;
	data = elf_getdata_rawchunk(elf, offset, size, alignment == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	while (data && (at = gelf_getnote(data, at, &note, &name, &content))) {
		const char *bytes = data->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name, ELF_NOTE_GNU, note.n_namesz) &&
		    note.n_descsz <= BUILD_ID_MAX) {
			id->size = note.n_descsz;
			memcpy(id->bytes, bytes + content, id->size);
			return;
		}
	}
}

static void add_segment(struct elf_layout *layout, struct elf_segment segment)
{
	if (segment.size && segment.size <= UINT64_MAX - max(segment.offset, segment.address) &&
	    layout->segments.count < SEGMENTS_MAX)
		vec_push(&layout->segments, segment);
}

/* Having an interpreter does not tell: libc has one, and a static PIE has none. */
static bool is_flagged_pie(Elf *elf, const GElf_Phdr *header)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, header->p_offset, header->p_filesz, ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == DT_FLAGS_1)
			return entry.d_un.d_val & DF_1_PIE;
	return false;
}

static void read_program_headers(struct elf_layout *layout, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; i < SEGMENTS_MAX && gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type == PT_LOAD)
			add_segment(layout,
				    (struct elf_segment){ header.p_offset, header.p_vaddr,
							  header.p_filesz, header.p_flags & PF_X });
		else if (header.p_type == PT_GNU_EH_FRAME)
			layout->unwind_index = header.p_vaddr;
		else if (header.p_type == PT_DYNAMIC && !layout->program)
			layout->program = is_flagged_pie(elf, &header);
		else if (header.p_type == PT_NOTE)
			read_notes(&layout->build_id, elf, header.p_offset, header.p_filesz,
				   header.p_align);
	}
}

static void read_note_sections(struct elf_layout *layout, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while (!layout->build_id.size && (section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
			read_notes(&layout->build_id, elf, header.sh_offset, header.sh_size,
				   header.sh_addralign);
}

static bool is_code_section(Elf_Scn *section, GElf_Shdr *header)
{
	return gelf_getshdr(section, header) && header->sh_type == SHT_PROGBITS &&
	       header->sh_flags & SHF_EXECINSTR;
}

static bool is_init_section(Elf *elf, const GElf_Shdr *header)
{
	const char *name = NULL;
	size_t names;

	if (!elf_getshdrstrndx(elf, &names))
		name = elf_strptr(elf, names, header->sh_name);
	return name && !strncmp(name, ".init", strlen(".init"));
}

static void place_sections(struct elf_layout *layout, Elf *elf, bool init, u64 *next)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (!is_code_section(section, &header) || is_init_section(elf, &header) != init)
			continue;
		if (header.sh_addralign)
			*next += -*next % header.sh_addralign;
		add_segment(layout,
			    (struct elf_segment){ header.sh_offset, *next, header.sh_size, true });
		*next += header.sh_size;
	}
}

static int offset_order(const void *left, const void *right)
{
	const struct elf_segment *a = left, *b = right;

	return compare(a->offset, b->offset);
}

static void find_code(struct elf_layout *layout, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	u64 address;

	while ((section = elf_nextscn(elf, section)))
		if (is_code_section(section, &header) &&
		    elf_layout_address(layout, header.sh_offset, &address))
			vec_push(&layout->code, (struct elf_segment){ header.sh_offset, address,
								      header.sh_size, true });
	if (!layout->code.count) {
		vec_for_each(segment, &layout->segments)
			if (segment->executable)
				vec_push(&layout->code, *segment);
	}
	vec_sort(&layout->code, offset_order);
}

int elf_layout_read(struct elf_layout *layout, const struct image *image, struct error *err)
{
	Elf *elf = image_open_elf(image);
	GElf_Ehdr header;
	u64 next = 0;

	*layout = (struct elf_layout){ 0 };
	if (!elf)
		return fail(err, "%s is %s", image->name,
			    image_is_elf(image) ? "a damaged ELF file: copy it again" :
						  "not an ELF file");
	gelf_getehdr(elf, &header);
	layout->machine = header.e_machine;
	layout->relocatable = header.e_type == ET_REL;
	layout->fixed = header.e_type != ET_DYN && !layout->relocatable;
	layout->program = layout->fixed;
	layout->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	layout->entry = header.e_entry;
	if (layout->relocatable) {
		place_sections(layout, elf, false, &next);
		place_sections(layout, elf, true, &next);
	} else {
		read_program_headers(layout, elf);
	}
	read_note_sections(layout, elf);
	find_code(layout, elf);
	elf_end(elf);
	return 0;
}

void elf_layout_free(struct elf_layout *layout)
{
	vec_free(&layout->segments);
	vec_free(&layout->code);
}

bool elf_layout_isa(const struct elf_layout *layout, enum isa *isa)
{
	if (layout->machine == EM_AARCH64)
		*isa = ISA_A64;
	else if (layout->machine == EM_ARM)
		*isa = layout->entry & 1 ? ISA_T32 : ISA_A32;
	else if (layout->machine == EM_PPC64)
		*isa = layout->big_endian ? ISA_PPC64 : ISA_PPC64LE;
	else if (layout->machine == EM_X86_64)
		*isa = ISA_X86_64;
	else
		return false;
	return true;
}

bool elf_layout_address(const struct elf_layout *layout, u64 offset, u64 *address)
{
	vec_for_each(segment, &layout->segments) {
		if (offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool elf_layout_offset(const struct elf_layout *layout, u64 address, u64 *offset)
{
	vec_for_each(segment, &layout->segments) {
		if (address - segment->address < segment->size) {
			*offset = address - segment->address + segment->offset;
			return true;
		}
	}
	return false;
}

const u8 *elf_layout_bytes(const struct elf_layout *layout, const struct image *image, u64 address,
			   u64 size)
{
	u64 offset;

	if (!elf_layout_offset(layout, address, &offset) || offset > image->size ||
	    size > image->size - offset)
		return NULL;
	return image->data + offset;
}
