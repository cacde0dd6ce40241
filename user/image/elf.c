// SPDX-License-Identifier: MIT
#include "image/elf.h"

/* The build ID comes early. Limit the search, since a hostile file's notes can overlap. */
#define NOTES_SIZE_MAX (64 * KIB)
#define NOTES_MAX 64
#define DYNAMIC_SIZE_MAX MIB

struct layout_reader {
	struct elf_layout *layout;
	const struct image *image;
	Elf *elf;
	unsigned int notes; /* the number of note segments and sections searched */
};

struct build_id image_build_id(const struct image *image)
{
	struct elf_layout layout;

	elf_layout_read(&layout, image, ERROR_IGNORED);
	elf_layout_free(&layout);
	return layout.build_id;
}

static void read_notes(struct layout_reader *reader, u64 offset, u64 size, u64 alignment)
{
	struct build_id *id = &reader->layout->build_id;
	size_t at = 0, name, content;
	Elf_Data *data;
	GElf_Nhdr note;

	if (id->size || reader->notes++ >= NOTES_MAX)
		return;
	data = elf_getdata_rawchunk(reader->elf, offset, min(size, NOTES_SIZE_MAX),
				    alignment == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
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
	if (segment.size && segment.size <= UINT64_MAX - max(segment.offset, segment.address))
		vec_push(&layout->segments, segment);
}

/* PT_INTERP does not identify a program: libc has one, and a static PIE has none. */
static bool is_flagged_pie(Elf *elf, const GElf_Phdr *header)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, header->p_offset,
					      min(header->p_filesz, DYNAMIC_SIZE_MAX), ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == DT_FLAGS_1)
			return entry.d_un.d_val & DF_1_PIE;
	return false;
}

static void read_program_headers(struct layout_reader *reader)
{
	struct elf_layout *layout = reader->layout;
	GElf_Phdr header, dynamic = { 0 };

	for (int i = 0; gelf_getphdr(reader->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD)
			add_segment(layout,
				    (struct elf_segment){ header.p_offset, header.p_vaddr,
							  header.p_filesz, header.p_flags & PF_X });
		else if (header.p_type == PT_GNU_EH_FRAME)
			layout->unwind_index = header.p_vaddr;
		else if (header.p_type == PT_DYNAMIC)
			dynamic = header;
		else if (header.p_type == PT_NOTE)
			read_notes(reader, header.p_offset, header.p_filesz, header.p_align);
	}
	layout->program = layout->fixed || is_flagged_pie(reader->elf, &dynamic);
}

static void read_note_sections(struct layout_reader *reader)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_next_section(reader->elf, section, SHT_NOTE, &header)))
		read_notes(reader, header.sh_offset, header.sh_size, header.sh_addralign);
}

static bool is_code_section(Elf_Scn *section, GElf_Shdr *header)
{
	return gelf_getshdr(section, header) && header->sh_type == SHT_PROGBITS &&
	       header->sh_flags & SHF_EXECINSTR;
}

static bool is_init_section(Elf *elf, const GElf_Shdr *header)
{
	return !strncmp(elf_section_name(elf, header), ".init", strlen(".init"));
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

	return compare(a->offset, b->offset) ?: compare(a->address, b->address);
}

static int address_order(const void *left, const void *right)
{
	const struct elf_segment *a = left, *b = right;

	return compare(a->address, b->address) ?: compare(a->offset, b->offset);
}

static void segment_skip(struct elf_segment *segment, u64 size)
{
	size = min(size, segment->size);
	segment->offset += size;
	segment->address += size;
	segment->size -= size;
}

/* Sorts @segments, and trims from each whatever an earlier segment covers. */
static void remove_overlaps(elf_segments *segments, bool by_address)
{
	size_t kept = 0;
	u64 end = 0;

	vec_sort(segments, by_address ? address_order : offset_order);
	vec_for_each(segment, segments) {
		const u64 *start = by_address ? &segment->address : &segment->offset;

		segment_skip(segment, end - min(end, *start));
		if (!segment->size)
			continue;
		end = *start + min(segment->size, UINT64_MAX - *start);
		segments->at[kept++] = *segment;
	}
	segments->count = kept;
}

static void index_segments(struct elf_layout *layout)
{
	vec_for_each(segment, &layout->segments) {
		vec_push(&layout->by_offset, *segment);
		vec_push(&layout->by_address, *segment);
	}
	remove_overlaps(&layout->by_offset, false);
	remove_overlaps(&layout->by_address, true);
}

static void add_code(struct layout_reader *reader, struct elf_segment code)
{
	while (code.size) {
		struct hole hole = image_next_hole(reader->image, code.offset);
		struct elf_segment held = code;

		held.size = min(code.size, hole.start - code.offset);
		if (held.size)
			vec_push(&reader->layout->code, held);
		if (held.size == code.size || hole.end == UINT64_MAX)
			break;
		segment_skip(&code, hole.end - code.offset);
	}
}

static void find_code(struct layout_reader *reader)
{
	elf_segments found __free(vec) = { 0 };
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	u64 address;

	while ((section = elf_nextscn(reader->elf, section)))
		if (is_code_section(section, &header) &&
		    elf_layout_address(reader->layout, header.sh_offset, &address))
			vec_push(&found, (struct elf_segment){ header.sh_offset, address,
							       header.sh_size, true });
	if (!found.count) {
		vec_for_each(segment, &reader->layout->segments)
			if (segment->executable)
				vec_push(&found, *segment);
	}
	remove_overlaps(&found, false);
	vec_for_each(code, &found)
		add_code(reader, *code);
}

/* This reads no sections except notes, so it works even if other sections exceed the limits. */
int elf_layout_read(struct elf_layout *layout, const struct image *image, struct error *err)
{
	struct layout_reader reader = { layout, image, elf_open_headers(image, err), 0 };
	GElf_Ehdr header;
	u64 next = 0;

	*layout = (struct elf_layout){ 0 };
	if (!reader.elf)
		return -1;
	gelf_getehdr(reader.elf, &header);
	layout->machine = header.e_machine;
	layout->relocatable = header.e_type == ET_REL;
	layout->fixed = header.e_type != ET_DYN && !layout->relocatable;
	layout->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	layout->entry = header.e_entry;
	if (layout->relocatable) {
		place_sections(layout, reader.elf, false, &next);
		place_sections(layout, reader.elf, true, &next);
	} else {
		read_program_headers(&reader);
	}
	index_segments(layout);
	read_note_sections(&reader);
	find_code(&reader);
	elf_end(reader.elf);
	return 0;
}

const struct elf_layout *image_layout(const struct image *image, struct error *err)
{
	struct elf_layout layout;

	if (!image->layout && !elf_layout_read(&layout, image, err))
		((struct image *)image)->layout =
			memcpy(xnew(struct elf_layout), &layout, sizeof(layout));
	return image->layout;
}

/*
 * A debug file has lost its segments' file offsets. But a segment's offset equals its address
 * modulo its alignment, and is less than that alignment past the offset of the mapping that it
 * begins in.
 */
const struct elf_layout *image_infer_layout(const struct image *image, const struct image *debug)
{
	Elf *elf __free(elf) = elf_open_headers(debug, ERROR_IGNORED);
	u64 mapped = image->absent.offset;
	struct elf_layout *layout;
	GElf_Phdr code;
	GElf_Ehdr header;

	for (int i = 0; !image->layout && gelf_getphdr(elf, i, &code); i++) {
		if (code.p_type != PT_LOAD || !(code.p_flags & PF_X) || !code.p_align)
			continue;
		layout = ((struct image *)image)->layout = xnew(struct elf_layout);
		gelf_getehdr(elf, &header);
		layout->machine = header.e_machine;
		layout->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
		add_segment(layout,
			    (struct elf_segment){ mapped + (code.p_vaddr - mapped) % code.p_align,
						  code.p_vaddr, code.p_memsz, true });
		index_segments(layout);
	}
	return image->layout;
}

void elf_layout_free(struct elf_layout *layout)
{
	vec_free(&layout->segments);
	vec_free(&layout->by_offset);
	vec_free(&layout->by_address);
	vec_free(&layout->code);
}

bool elf_layout_isa(const struct elf_layout *layout, enum isa *isa)
{
	if (!isa_of_machine(layout->machine, layout->big_endian, isa))
		return false;
	if (*isa == ISA_A32 && layout->entry & 1)
		*isa = ISA_T32;
	return true;
}

static const struct elf_segment *segment_at_offset(const elf_segments *sorted, u64 offset)
{
	size_t after = vec_partition(sorted, segment, segment->offset <= offset);
	const struct elf_segment *found = after ? &sorted->at[after - 1] : NULL;

	return found && offset - found->offset < found->size ? found : NULL;
}

const struct elf_segment *elf_layout_segment(const struct elf_layout *layout, u64 address)
{
	size_t after = vec_partition(&layout->by_address, segment, segment->address <= address);
	const struct elf_segment *found = after ? &layout->by_address.at[after - 1] : NULL;

	return found && address - found->address < found->size ? found : NULL;
}

bool elf_layout_address(const struct elf_layout *layout, u64 offset, u64 *address)
{
	const struct elf_segment *segment = segment_at_offset(&layout->by_offset, offset);

	if (segment)
		*address = offset - segment->offset + segment->address;
	return segment;
}

bool elf_layout_offset(const struct elf_layout *layout, u64 address, u64 *offset)
{
	const struct elf_segment *segment = elf_layout_segment(layout, address);

	if (segment)
		*offset = address - segment->address + segment->offset;
	return segment;
}

bool elf_layout_is_code(const struct elf_layout *layout, u64 address)
{
	u64 offset;

	return elf_layout_offset(layout, address, &offset) &&
	       segment_at_offset(&layout->code, offset);
}

const u8 *elf_layout_bytes(const struct elf_layout *layout, const struct image *image, u64 address,
			   u64 size)
{
	u64 offset;

	if (!elf_layout_offset(layout, address, &offset) || !image_holds(image, offset, size))
		return NULL;
	return image->data + offset;
}
