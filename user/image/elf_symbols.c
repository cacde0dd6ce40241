// SPDX-License-Identifier: MIT
/* Functions and mapping symbols, from an ELF symbol table. */
#include "image/symbol_list.h"
#include "image/debug_file.h"
#include "image/extents.h"

#define DESCRIPTOR_SIZE 24
#define PLT_CALL ".plt_call."
/* Limits the work on a hostile file, in which many symbols share one long name. */
#define NAME_SHARING_MAX 8

struct symbol_reader {
	struct symbol_list *list;
	Elf *elf;
	const struct image *image;
	const struct elf_layout *layout;
	size_t strings; /* the section index of the string table */
	Elf_Data *table;
	u64 strings_size, name_bytes;
	/* The index of ELFv1's .opd, or zero. In an object file, relocations fill it. */
	size_t descriptors;
	VEC(GElf_Rela) descriptor_fills;
	struct extents code_sections; /* by address, if there are descriptors */
};

static bool is_arm(const struct elf_layout *layout)
{
	return layout->machine == EM_AARCH64 || layout->machine == EM_ARM;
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

/* Sets @entry's file offsets. Returns false unless the symbol is in an executable section. */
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

static int relocation_order(const void *left, const void *right)
{
	return compare(((const GElf_Rela *)left)->r_offset, ((const GElf_Rela *)right)->r_offset);
}

static void find_descriptors(struct symbol_reader *reader)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_find_section(reader->elf, ".rela.opd", &header), NULL);
	GElf_Rela rela;

	reader->descriptors = elf_ndxscn(elf_find_section(reader->elf, ".opd", &header));
	for (int i = 0; reader->layout->relocatable && elf_relocation_read(data, i, &rela); i++)
		vec_push(&reader->descriptor_fills, rela);
	vec_sort(&reader->descriptor_fills, relocation_order);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			extents_add(&reader->code_sections, header.sh_addr,
				    header.sh_addr + header.sh_size, section);
	extents_finish(&reader->code_sections);
}

static bool follow_relocation(const struct symbol_reader *reader, GElf_Sym *symbol)
{
	size_t at =
		vec_partition(&reader->descriptor_fills, fill, fill->r_offset < symbol->st_value);
	GElf_Sym base;

	if (at == reader->descriptor_fills.count ||
	    !gelf_getsym(reader->table, GELF_R_SYM(reader->descriptor_fills.at[at].r_info), &base))
		return false;
	symbol->st_shndx = base.st_shndx;
	symbol->st_value = base.st_value + reader->descriptor_fills.at[at].r_addend;
	return true;
}

static bool follow_address(const struct symbol_reader *reader, GElf_Sym *symbol)
{
	const u8 *entry =
		elf_layout_bytes(reader->layout, reader->image, symbol->st_value, sizeof(u64));
	Elf_Scn *section;

	if (!entry)
		return false;
	symbol->st_value = elf_layout_load(reader->layout, entry, sizeof(u64));
	section = extents_find(&reader->code_sections, symbol->st_value);
	symbol->st_shndx = elf_ndxscn(section);
	return section;
}

/* An ELFv1 function's symbol is that of a descriptor, which begins with the code's address. */
static bool follow_descriptor(const struct symbol_reader *reader, GElf_Sym *symbol)
{
	/* Older compilers and assembly code give the descriptor's size instead of the code's. */
	if (symbol->st_size == DESCRIPTOR_SIZE)
		symbol->st_size = 0;
	return reader->layout->relocatable ? follow_relocation(reader, symbol) :
					     follow_address(reader, symbol);
}

/* The code behind a descriptor may be `.f`, and GNU ld's stubs are `N.plt_call.f@@VERSION`. */
static void rename_ppc64(const struct symbol_reader *reader, struct symbol_entry *entry)
{
	const char *stub = strstr(entry->name, PLT_CALL);

	if (stub) {
		stub += strlen(PLT_CALL);
		symbol_list_name_stub(reader->list, entry, stub + (*stub == '.'));
	} else if (reader->descriptors && entry->name[0] == '.' && entry->name[1]) {
		entry->name++;
	}
}

static void read_symbol(struct symbol_reader *reader, GElf_Sym *symbol)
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
	if (reader->descriptors && symbol->st_shndx == reader->descriptors &&
	    !follow_descriptor(reader, symbol))
		return;
	if (!locate(reader, symbol, &entry))
		return;
	entry.name = elf_strptr(reader->elf, reader->strings, symbol->st_name);
	/* An unterminated name may have made libelf scan the whole table, so count that. */
	reader->name_bytes += entry.name ? strlen(entry.name) : reader->strings_size;
	if (!entry.name || !*entry.name || !strncmp(entry.name, ".L", 2))
		return;
	if (reader->layout->machine == EM_PPC64) {
		entry.local_entry = PPC64_LOCAL_ENTRY_OFFSET(symbol->st_other);
		rename_ppc64(reader, &entry);
	}
	if (is_arm(reader->layout) && mapping_symbol_content(entry.name))
		mark.content = mapping_symbol_content(entry.name);
	else
		vec_push(&reader->list->entries, entry);
	mark.start = entry.start;
	if (mark.content)
		vec_push(&reader->list->marks, mark);
}

static void read_table(struct symbol_reader *reader, u64 size)
{
	GElf_Shdr strings;
	GElf_Sym symbol;

	if (gelf_getshdr(elf_getscn(reader->elf, reader->strings), &strings) &&
	    elf_strptr(reader->elf, reader->strings, 0))
		reader->strings_size = strings.sh_size;
	for (int i = 0; gelf_getsym(reader->table, i, &symbol); i++) {
		read_symbol(reader, &symbol);
		if (reader->name_bytes / NAME_SHARING_MAX > size + reader->strings_size + MIB) {
			image_notify(
				reader->image,
				"the names in %s exceed the limit of %d times its symbol table, so some are left out",
				reader->image->name, NAME_SHARING_MAX);
			return;
		}
	}
}

/* A table can exist but be empty, as when it lies in a hole of a sparse image. */
bool elf_read_symbols(struct symbol_list *list, Elf *elf, u32 type, const struct image *image,
		      const struct elf_layout *layout)
{
	struct symbol_reader reader = {
		.list = list, .elf = elf, .image = image, .layout = layout
	};
	size_t before = list->entries.count;
	GElf_Shdr header;
	Elf_Scn *section = elf_next_section(elf, NULL, type, &header);

	if (!section)
		return false;
	reader.strings = header.sh_link;
	reader.table = elf_getdata(section, NULL);
	if (layout->machine == EM_PPC64)
		find_descriptors(&reader);
	read_table(&reader, header.sh_size);
	vec_free(&reader.code_sections.list);
	vec_free(&reader.descriptor_fills);
	return list->entries.count > before;
}
