// SPDX-License-Identifier: MIT
/* The functions of a stripped Go program, from the table that its runtime uses for tracebacks. */
#include "image/symbol_list.h"

/* Later versions have kept the layout of 1.18, as far as it is read here. */
#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1

enum {
	HEADER_POINTER_SIZE = 7,
	HEADER_WORDS = 8, /* the offset of the pointer-sized members */
	ROW_ENTRY = 0,	  /* relative to the start of the text */
	ROW_FUNCTION = 4, /* relative to the first row */
	ROW_SIZE = 8,
	FUNCTION_NAME = 4, /* relative to the first name */
};

enum header_word {
	WORD_FUNCTION_COUNT = 0,
	WORD_TEXT = 2,
	WORD_NAMES = 3,
	WORD_ROWS = 7,
};

struct go_table {
	const struct elf_layout *layout;
	const u8 *bytes;
	u64 size;
};

/* Returns zero outside the table. */
static u64 number_at(const struct go_table *table, u64 at, size_t size)
{
	return at < table->size && table->size - at >= size ?
		       elf_layout_load(table->layout, table->bytes + at, size) :
		       0;
}

static u64 header_word(const struct go_table *table, enum header_word word)
{
	size_t size = table->bytes[HEADER_POINTER_SIZE] == sizeof(u32) ? sizeof(u32) : sizeof(u64);

	return number_at(table, HEADER_WORDS + word * size, size);
}

static void read_row(struct symbol_list *list, const struct go_table *table, u64 text, u64 row)
{
	u64 start = number_at(table, row + ROW_ENTRY, sizeof(u32));
	u64 end = number_at(table, row + ROW_SIZE + ROW_ENTRY, sizeof(u32));
	u64 function =
		header_word(table, WORD_ROWS) + number_at(table, row + ROW_FUNCTION, sizeof(u32));
	u64 name = header_word(table, WORD_NAMES) +
		   number_at(table, function + FUNCTION_NAME, sizeof(u32));
	struct symbol_entry entry = { .sized = true };

	if (end <= start || name >= table->size ||
	    !memchr(table->bytes + name, 0, min(table->size - name, 4 * KIB)) ||
	    !elf_layout_offset(table->layout, text + start, &entry.start))
		return;
	entry.end = entry.start + (end - start);
	entry.name = (const char *)table->bytes + name;
	vec_push(&list->entries, entry);
}

void elf_read_go(struct symbol_list *list, Elf *elf, const struct image *image,
		 const struct elf_layout *layout)
{
	struct go_table table = { .layout = layout };
	u64 magic, text, rows, count;
	GElf_Shdr header;

	if (!elf_find_section(elf, ".gopclntab", &header) &&
	    !elf_find_section(elf, ".data.rel.ro.gopclntab", &header))
		return;
	table.bytes = elf_layout_bytes(layout, image, header.sh_addr, header.sh_size);
	table.size = table.bytes ? header.sh_size : 0;
	magic = number_at(&table, 0, sizeof(u32));
	if (table.size < HEADER_WORDS || (magic != MAGIC_GO_1_18 && magic != MAGIC_GO_1_20))
		return;
	/* A zero start awaits a relocation. Go's own linker puts the Go code first in .text. */
	text = header_word(&table, WORD_TEXT);
	if (!text && !elf_find_section(elf, ".eh_frame", &header) &&
	    elf_find_section(elf, ".text", &header))
		text = header.sh_addr;
	rows = header_word(&table, WORD_ROWS);
	count = min(header_word(&table, WORD_FUNCTION_COUNT), table.size / ROW_SIZE);
	for (u64 i = 0; text && i < count; i++)
		read_row(list, &table, text, rows + i * ROW_SIZE);
}
