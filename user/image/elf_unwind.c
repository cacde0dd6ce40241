// SPDX-License-Identifier: MIT
/* The bounds of a stripped file's functions, from the tables that its unwinder uses. */
#include "image/symbol_list.h"

/*
 * .eh_frame_hdr as linkers write it: version 1, then the encodings of the pointer to .eh_frame
 * (pcrel sdata4), of the count (udata4) and of the table (datarel sdata4).
 */
static const u8 index_signature[] = { 0x01, 0x1b, 0x03, 0x3b };

enum {
	INDEX_COUNT = 8,
	INDEX_TABLE = 12,
	ROW_FUNCTION = 0,
	ROW_FDE = 4,
	ROW_SIZE = 8,
	FDE_LENGTH = 0, /* the length of the rest of the FDE */
	FDE_CIE = 4,	/* zero in a CIE */
	FDE_PC_BEGIN = 8,
	FDE_PC_RANGE = 12,
	FDE_SIZE_MIN = 16,
};

struct unwind_reader {
	struct symbol_list *list;
	const struct elf_layout *layout;
	const struct image *image;
};

static const u8 *bytes_at(const struct unwind_reader *reader, u64 address, u64 size)
{
	return elf_layout_bytes(reader->layout, reader->image, address, size);
}

static u32 word_at(const struct unwind_reader *reader, const u8 *from)
{
	return elf_layout_load(reader->layout, from, sizeof(u32));
}

static u64 start_of(const struct unwind_reader *reader, const u8 *fde, u64 fde_address)
{
	return fde_address + FDE_PC_BEGIN + (s32)word_at(reader, fde + FDE_PC_BEGIN);
}

static void add_function(const struct unwind_reader *reader, const u8 *fde, u64 address)
{
	struct symbol_entry entry = { .address = address, .name = "", .type = SYMBOL_UNWIND };

	if (!elf_layout_offset(reader->layout, address, &entry.start))
		return;
	entry.end = entry.start + word_at(reader, fde + FDE_PC_RANGE);
	if (entry.end > entry.start)
		vec_push(&reader->list->entries, entry);
}

static void read_row(const struct unwind_reader *reader, u64 index_address, const u8 *row)
{
	u64 fde_address = index_address + (s32)word_at(reader, row + ROW_FDE);
	u64 address = index_address + (s32)word_at(reader, row + ROW_FUNCTION);
	const u8 *fde = bytes_at(reader, fde_address, FDE_SIZE_MIN);

	/* If the FDE gives the same start, it has the usual encoding: no need to read its CIE. */
	if (fde && start_of(reader, fde, fde_address) == address)
		add_function(reader, fde, address);
}

/* A static program often has no index. FDEs in other encodings fail the check for code. */
static void read_section(const struct unwind_reader *reader, Elf *elf)
{
	GElf_Shdr header;
	const u8 *bytes = elf_find_section(elf, ".eh_frame", &header) ?
				  bytes_at(reader, header.sh_addr, header.sh_size) :
				  NULL;

	for (u64 at = 0, length = 1; bytes && length && at + FDE_SIZE_MIN <= header.sh_size;
	     at += FDE_CIE + length) {
		u64 address = start_of(reader, bytes + at, header.sh_addr + at);

		length = word_at(reader, bytes + at + FDE_LENGTH);
		if (length && word_at(reader, bytes + at + FDE_CIE) &&
		    elf_layout_is_code(reader->layout, address))
			add_function(reader, bytes + at, address);
	}
}

void elf_read_unwind(struct symbol_list *list, Elf *elf, const struct image *image,
		     const struct elf_layout *layout)
{
	struct unwind_reader reader = { list, layout, image };
	const u8 *index = bytes_at(&reader, layout->unwind_index, INDEX_TABLE);
	u64 size;

	if (!layout->unwind_index && !layout->relocatable)
		read_section(&reader, elf);
	if (!layout->unwind_index || !index ||
	    memcmp(index, index_signature, sizeof(index_signature)) != 0)
		return;
	size = INDEX_TABLE + (u64)word_at(&reader, index + INDEX_COUNT) * ROW_SIZE;
	if (!bytes_at(&reader, layout->unwind_index, size))
		return;
	for (u64 at = INDEX_TABLE; at < size; at += ROW_SIZE)
		read_row(&reader, layout->unwind_index, index + at);
}
