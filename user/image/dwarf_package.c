// SPDX-License-Identifier: MIT
#include <elf.h>

#if HAVE_LIBDW
#include "image/dwarf_package.h"

#include "base/file.h"
#include "image/debug_file.h"

/* The index has four words of header, and then tables of IDs, rows, columns, offsets and sizes. */
#define INDEX_HEADER_SIZE 16
/* A unit's range lists have a header, and then a table of their offsets. */
#define RNGLISTS_HEADER_SIZE 12

/* The index's column IDs (DW_SECT_*). Before DWARF 5, 8 means another section. */
enum column {
	COLUMN_INFO = 1,
	COLUMN_ABBREV = 3,
	COLUMN_STR_OFFSETS = 6,
	COLUMN_RNGLISTS = 8,
};

/* One unit's row in the index. */
struct index_row {
	Elf *elf;
	Elf_Data index;
	bool big_endian;
	/* The number of columns, and the offsets of the three lists. */
	u64 columns, heads, offsets, sizes;
};

/* Returns @size bytes of @data from @offset, or as many as there are. */
static Elf_Data slice(Elf_Data data, u64 offset, u64 size)
{
	if (offset >= data.d_size)
		return (Elf_Data){ 0 };
	data.d_buf = (u8 *)data.d_buf + offset;
	data.d_size = min(size, data.d_size - offset);
	return data;
}

/* Returns zero outside @data. */
static u64 number_in(const Elf_Data *data, bool big_endian, u64 offset, size_t size)
{
	Elf_Data part = slice(*data, offset, size);

	return part.d_size == size ? elf_load(big_endian, part.d_buf, size) : 0;
}

static u64 index_word(const struct index_row *row, u64 list, u64 index)
{
	return number_in(&row->index, row->big_endian, list + index * sizeof(u32), sizeof(u32));
}

/* The index is a hash table. DWARF 5, section 7.3.5.3, defines the probe sequence. */
static bool find_row(Elf *elf, u64 id, struct index_row *row)
{
	const char *ident = elf_getident(elf, NULL);
	u64 units, slots, rows, slot = id;

	*row = (struct index_row){ .elf = elf,
				   .index = elf_section_data(elf, ".debug_cu_index"),
				   .big_endian = ident && ident[EI_DATA] == ELFDATA2MSB };
	row->columns = index_word(row, 0, 1);
	units = index_word(row, 0, 2);
	slots = index_word(row, 0, 3);
	rows = INDEX_HEADER_SIZE + slots * sizeof(u64);
	row->heads = rows + slots * sizeof(u32);
	if (row->heads + row->columns * sizeof(u32) > row->index.d_size)
		return false;
	for (u64 tries = 0; tries < slots; tries++, slot += id >> 32 | 1) {
		u64 at = slot & (slots - 1), number = index_word(row, rows, at);

		row->offsets = row->heads + number * row->columns * sizeof(u32);
		row->sizes = row->offsets + units * row->columns * sizeof(u32);
		if (!number || number_in(&row->index, row->big_endian,
					 INDEX_HEADER_SIZE + at * sizeof(u64), sizeof(u64)) == id)
			return number;
	}
	return false;
}

/* The unit's part of a section. */
static Elf_Data part_of(const struct index_row *row, const char *name, enum column column)
{
	for (u64 i = 0; i < row->columns; i++)
		if (index_word(row, row->heads, i) == column)
			return slice(elf_section_data(row->elf, name),
				     index_word(row, row->offsets, i),
				     index_word(row, row->sizes, i));
	return (Elf_Data){ 0 };
}

static bool has_unit(const struct image *candidate, const void *id)
{
	struct image *copy __free(image) = elf_has_compressed_section(candidate) ?
						   elf_working_copy(candidate, ERROR_IGNORED) :
						   NULL;
	Elf *elf __free(elf) = image_open_elf(copy ?: candidate);
	struct index_row row;

	return elf && find_row(elf, *(const u64 *)id, &row);
}

void dwarf_package_find(struct dwarf_file *package, const struct image *image,
			const struct image *file, u64 id)
{
	const struct image *const beside[] = { image, file };
	struct image *found = NULL;

	for (size_t i = 0; !found && i < ARRAY_SIZE(beside); i++)
		found = debug_file_find_part(image->search, path_of("%s.dwp", beside[i]->name),
					     NULL, has_unit, &id);
	dwarf_file_adopt(package, found);
}

enum unit_section {
	UNIT_NAMES,
	UNIT_INFO,
	UNIT_ABBREV,
	UNIT_STR_OFFSETS,
	UNIT_STR,
	UNIT_ADDR,
	UNIT_RNGLISTS,
	UNIT_SECTIONS
};

static const char section_names[] = "\0.shstrtab\0.debug_info.dwo\0.debug_abbrev.dwo\0"
				    ".debug_str_offsets.dwo\0.debug_str.dwo\0.debug_addr.dwo\0"
				    ".debug_rnglists.dwo";

/*
 * libdw is given each unit as an ELF file of its own. All those files share one copy of the whole
 * sections, and only their headers differ. libdw reads the headers once, as it opens the file, so
 * the next unit can overwrite them.
 */
struct unit_file {
	Elf64_Ehdr header;
	Elf64_Shdr sections[1 + UNIT_SECTIONS];
	Elf_Data originals[UNIT_SECTIONS];
	u64 offsets[UNIT_SECTIONS + 1]; /* of each one's copy, and then of the end */
};

static struct unit_file *unit_file_new(Elf *package, Elf *main)
{
	struct unit_file layout = { .offsets = { sizeof(layout) } }, *file;
	const char *name = section_names + 1;

	for (size_t i = 0; i < UNIT_SECTIONS; i++, name += strlen(name) + 1) {
		Elf_Data *original = &layout.originals[i];

		if (i == UNIT_NAMES)
			*original = (Elf_Data){ .d_buf = (void *)section_names,
						.d_size = sizeof(section_names) };
		else
			*original = i == UNIT_ADDR ? elf_section_data(main, ".debug_addr") :
						     elf_section_data(package, name);
		layout.offsets[i + 1] = layout.offsets[i] + original->d_size;
	}
	file = xcalloc(1, layout.offsets[UNIT_SECTIONS]);
	*file = layout;
	for (size_t i = 0; i < UNIT_SECTIONS; i++)
		if (file->originals[i].d_size)
			memcpy((u8 *)file + file->offsets[i], file->originals[i].d_buf,
			       file->originals[i].d_size);
	return file;
}

static void to_byte_order(void *headers, Elf_Type type, size_t size, unsigned int encoding)
{
	Elf_Data data = {
		.d_buf = headers, .d_type = type, .d_size = size, .d_version = EV_CURRENT
	};

	elf64_xlatetof(&data, &data, encoding);
}

/* Each of the first @count of @parts lies within its original section, or is empty. */
static Elf *unit_file_open(struct unit_file *file, const Elf_Data *parts, size_t count,
			   bool big_endian)
{
	unsigned int encoding = big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	size_t name = 1;

	file->header = (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, encoding, EV_CURRENT },
		.e_version = EV_CURRENT,
		.e_shoff = offsetof(struct unit_file, sections),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = 1 + count,
		.e_shstrndx = 1 + UNIT_NAMES,
	};
	for (size_t i = 0; i < count; i++, name += strlen(section_names + name) + 1) {
		u64 skipped =
			parts[i].d_size ? (u8 *)parts[i].d_buf - (u8 *)file->originals[i].d_buf : 0;

		file->sections[1 + i] =
			(Elf64_Shdr){ .sh_name = name,
				      .sh_type = i == UNIT_NAMES ? SHT_STRTAB : SHT_PROGBITS,
				      .sh_offset = file->offsets[i] + skipped,
				      .sh_size = parts[i].d_size };
	}
	to_byte_order(&file->header, ELF_T_EHDR, sizeof(file->header), encoding);
	to_byte_order(file->sections, ELF_T_SHDR, sizeof(file->sections), encoding);
	return elf_memory((char *)file, file->offsets[UNIT_SECTIONS]);
}

/* Returns the program's section @name, from the offset that @skeleton's @attribute gives. */
static Elf_Data tail_of(const struct dwarf_file *main, const char *name, Dwarf_Die *skeleton,
			unsigned int attribute)
{
	return slice(elf_section_data(main->elf, name), die_number(skeleton, attribute),
		     UINT64_MAX);
}

bool dwarf_package_open_unit(struct dwarf_file *package, const struct dwarf_file *main,
			     Dwarf_Die *skeleton, struct packaged_unit *unit)
{
	struct index_row row;
	Dwarf_CU *cu = NULL;
	bool old;
	u64 id;

	if (dw.cu_info(skeleton->cu, &unit->version, NULL, NULL, NULL, &id, &unit->address_size,
		       NULL) ||
	    !find_row(package->elf, id, &row))
		return false;
	old = unit->version < 5;
	unit->big_endian = row.big_endian;
	unit->ranges = old ? tail_of(main, ".debug_ranges", skeleton, DW_AT_GNU_ranges_base) :
			     part_of(&row, ".debug_rnglists.dwo", COLUMN_RNGLISTS);
	if (dw.lowpc(skeleton, &unit->base))
		unit->base = 0;

	const Elf_Data parts[UNIT_SECTIONS] = {
		{ .d_buf = (void *)section_names, .d_size = sizeof(section_names) },
		part_of(&row, ".debug_info.dwo", COLUMN_INFO),
		part_of(&row, ".debug_abbrev.dwo", COLUMN_ABBREV),
		part_of(&row, ".debug_str_offsets.dwo", COLUMN_STR_OFFSETS),
		elf_section_data(package->elf, ".debug_str.dwo"),
		tail_of(main, ".debug_addr", skeleton, old ? DW_AT_GNU_addr_base : DW_AT_addr_base),
		unit->ranges,
	};

	package->unit_file = package->unit_file ?: unit_file_new(package->elf, main->elf);
	unit->file.elf =
		unit_file_open(package->unit_file, parts, UNIT_SECTIONS - old, row.big_endian);
	unit->file.dwarf = dw.begin_elf(unit->file.elf, DWARF_C_READ, NULL);
	return !dw.get_units(unit->file.dwarf, cu, &cu, NULL, NULL, &unit->die, NULL);
}

/* Before DWARF 5 a list has pairs of addresses. */
static ptrdiff_t next_pair(const struct packaged_unit *unit, u64 at, Dwarf_Addr *base,
			   Dwarf_Addr *start, Dwarf_Addr *end)
{
	size_t size = unit->address_size == sizeof(u32) ? sizeof(u32) : sizeof(u64);

	for (;; at += 2 * size) {
		*start = number_in(&unit->ranges, unit->big_endian, at, size);
		*end = number_in(&unit->ranges, unit->big_endian, at + size, size);
		if (!*start && !*end)
			return 0;
		if (*start != bits(UINT64_MAX, 8 * size - 1, 0))
			break;
		*base = *end;
	}
	*start += *base;
	*end += *base;
	return at + 2 * size;
}

/* We supply the base address, because libdw does not know this unit's skeleton. */
ptrdiff_t packaged_unit_ranges(const struct packaged_unit *unit, Dwarf_Die *die, ptrdiff_t at,
			       Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end)
{
	Dwarf_Attribute list;
	Dwarf_Word index;

	if (!dw.attr(die, DW_AT_ranges, &list))
		return dw.ranges(die, at, base, start, end);
	if (!at) {
		*base = unit->base;
		/* Read the offset as a constant, so that libdw skips its check of the section. */
		list.form = list.form == DW_FORM_sec_offset ? DW_FORM_data4 : list.form;
		list.code = DW_AT_const_value;
		if (dw.formudata(&list, &index))
			return -1;
		at = index;
		if (list.form == DW_FORM_rnglistx)
			at = RNGLISTS_HEADER_SIZE +
			     number_in(&unit->ranges, unit->big_endian,
				       RNGLISTS_HEADER_SIZE + index * sizeof(u32), sizeof(u32));
	}
	return unit->version < 5 ? next_pair(unit, at, base, start, end) :
				   dw.ranges(die, at, base, start, end);
}

#endif
