// SPDX-License-Identifier: MIT
/* Functions and mapping symbols, from an ELF symbol table. */
#include "image/symbol_list.h"

struct symbol_reader {
	struct symbol_list *list;
	Elf *elf;
	const struct elf_layout *layout;
	size_t strings; /* the index of their section */
};

static Elf_Scn *find_section(Elf *elf, u32 type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

/* $x, $a, $t and $d, each with any suffix after a dot. */
static enum content mapping_symbol_content(const char *name)
{
	if (name[0] != '$' || !name[1] || (name[2] && name[2] != '.'))
		return CONTENT_UNKNOWN;
	switch (name[1]) {
	case 'x':
		return CONTENT_A64;
	case 'a':
		return CONTENT_A32;
	case 't':
		return CONTENT_T32;
	case 'd':
		return CONTENT_DATA;
	default:
		return CONTENT_UNKNOWN;
	}
}

/* Gives @entry the symbol's place in the file. False unless that is in a section of code. */
static bool locate(const struct symbol_reader *reader, const GElf_Sym *symbol,
		   struct symbol_entry *entry)
{
	bool relocatable = reader->layout->relocatable;
	GElf_Shdr section;
	u64 within, left;

	if (symbol->st_shndx >= SHN_LORESERVE ||
	    !gelf_getshdr(elf_getscn(reader->elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR))
		return false;
	within = symbol->st_value - (relocatable ? 0 : section.sh_addr);
	if (within >= section.sh_size)
		return false;
	if (relocatable)
		entry->start = section.sh_offset + within;
	else if (!elf_layout_offset(reader->layout, symbol->st_value, &entry->start))
		return false;
	left = section.sh_size - within;
	entry->sized = symbol->st_size;
	entry->end = entry->start + (entry->sized ? min(symbol->st_size, left) : left);
	return entry->end > entry->start;
}

static bool classify(const GElf_Sym *symbol, struct symbol_entry *entry)
{
	int type = GELF_ST_TYPE(symbol->st_info), binding = GELF_ST_BIND(symbol->st_info);

	if (binding != STB_GLOBAL)
		entry->binding = binding == STB_LOCAL ? SYMBOL_LOCAL : SYMBOL_WEAK;
	if (type != STT_FUNC)
		entry->type = type == STT_GNU_IFUNC ? SYMBOL_RESOLVER : SYMBOL_LABEL;
	return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
}

static void read_symbol(const struct symbol_reader *reader, GElf_Sym *symbol)
{
	struct content_mark mark = { 0 };
	struct symbol_entry entry = { 0 };

	if (!classify(symbol, &entry))
		return;
	if (reader->layout->machine == EM_ARM && entry.type != SYMBOL_LABEL) {
		mark.content = symbol->st_value & 1 ? CONTENT_T32 : CONTENT_A32;
		mark.implied = true;
		symbol->st_value &= ~BIT(0);
	}
	if (!locate(reader, symbol, &entry))
		return;
	entry.name = elf_strptr(reader->elf, reader->strings, symbol->st_name);
	if (!entry.name || !*entry.name || !strncmp(entry.name, ".L", 2))
		return;
	if (mapping_symbol_content(entry.name))
		mark.content = mapping_symbol_content(entry.name);
	else
		vec_push(&reader->list->entries, entry);
	mark.start = entry.start;
	if (mark.content)
		vec_push(&reader->list->marks, mark);
}

/* False if there is no such table, or if it is empty, as in a hole of a sparse image. */
static bool read_table(struct symbol_reader *reader, u32 type)
{
	size_t before = reader->list->entries.count;
	GElf_Shdr header;
	Elf_Scn *section = find_section(reader->elf, type, &header);
	GElf_Sym symbol;
	Elf_Data *data;

	if (!section)
		return false;
	reader->strings = header.sh_link;
	data = elf_getdata(section, NULL);
	for (int i = 0; gelf_getsym(data, i, &symbol); i++)
		read_symbol(reader, &symbol);
	return reader->list->entries.count > before;
}

bool elf_read_symbols(struct symbol_list *list, Elf *elf, const struct elf_layout *layout)
{
	struct symbol_reader reader = { .list = list, .elf = elf, .layout = layout };

	if (read_table(&reader, SHT_SYMTAB))
		return true;
	read_table(&reader, SHT_DYNSYM);
	return false;
}
