// SPDX-License-Identifier: MIT
/*
 * Names for PLT stubs. Their size and order vary with the linker and with branch protection, so
 * each is read to find the GOT slot that it jumps through, and is named after the relocation
 * that fills the slot.
 */
#include "arch/rules.h"
#include "base/table.h"
#include "image/symbol_list.h"

/* clang-format off */
#define A64_BTI_C		ENCODING(0xffffffff, 0xd503245f)
#define A64_ADRP_X16		ENCODING(0x9f00001f, 0x90000010)
#define A64_LDR_X17_X16		ENCODING(0xffc003ff, 0xf9400211)
#define A32_ADD_IP_PC		ENCODING(0xfffff000, 0xe28fc000)
#define A32_ADD_IP_IP		ENCODING(0xfffff000, 0xe28cc000)
#define A32_LDR_PC_IP		ENCODING(0xfffff000, 0xe5bcf000)
#define T32_BX_PC		ENCODING(0x0000ffff, 0x00004778)
/* clang-format on */

#define A32_STUB_WORDS_MAX 4
/* A longer name is cut, so that a file cannot multiply one by the number of its stubs. */
#define STUB_NAME_MAX 4096

/* A GOT slot by its address, or a resolver by its file offset. */
struct named {
	u64 key;
	const char *name; /* NULL for a slot that a resolver fills */
	u64 resolver;
};

struct plt_reader {
	struct symbol_list *list;
	Elf *elf;
	const struct elf_layout *layout;
	struct table slots, resolvers;
	/* The section being read. */
	const u8 *code;
	GElf_Shdr header;
};

static bool fills_plt_slot(const struct plt_reader *reader, u64 type)
{
	if (reader->layout->machine == EM_ARM)
		return type == R_ARM_JUMP_SLOT || type == R_ARM_IRELATIVE;
	return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_IRELATIVE;
}

static void read_slots(struct plt_reader *reader, Elf_Scn *section)
{
	Elf_Scn *table = elf_getscn(reader->elf, reader->header.sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	GElf_Shdr table_header = { 0 };
	GElf_Sym symbol;
	GElf_Rela rela;

	gelf_getshdr(table, &table_header);
	for (int i = 0; elf_relocation_read(data, i, &rela); i++) {
		u32 index = GELF_R_SYM(rela.r_info);
		struct named *slot;

		if (!fills_plt_slot(reader, GELF_R_TYPE(rela.r_info)))
			continue;
		slot = table_get(&reader->slots, &rela.r_offset);
		slot->resolver = rela.r_addend;
		if (index && gelf_getsym(symbols, index, &symbol))
			slot->name = elf_strptr(reader->elf, table_header.sh_link, symbol.st_name);
	}
}

static void index_resolvers(struct plt_reader *reader)
{
	vec_for_each(entry, &reader->list->entries) {
		struct named *resolver;

		if (entry->type != SYMBOL_RESOLVER)
			continue;
		resolver = table_get(&reader->resolvers, &entry->start);
		if (!resolver->name || strlen(entry->name) < strlen(resolver->name))
			resolver->name = entry->name;
	}
}

static char *stub_name(const struct plt_reader *reader, const struct named *slot)
{
	const struct named *named = slot;
	u64 offset;

	if (!slot->name && elf_layout_offset(reader->layout, slot->resolver, &offset))
		named = table_find(&reader->resolvers, &offset);
	if (named && named->name)
		return xasprintf("%.*s@plt", STUB_NAME_MAX, named->name);
	return xasprintf("*ABS*+%#" PRIx64 "@plt", slot->resolver);
}

static void add_entry(struct plt_reader *reader, u64 at, const char *name, enum symbol_type type)
{
	const GElf_Shdr *header = &reader->header;

	vec_push(&reader->list->entries,
		 (struct symbol_entry){ .start = header->sh_offset + at,
					.end = header->sh_offset + header->sh_size,
					.name = name,
					.type = type });
}

static void add_mark(struct plt_reader *reader, u64 at, enum content content)
{
	vec_push(&reader->list->marks,
		 (struct content_mark){ reader->header.sh_offset + at, content, true });
}

static bool add_stub(struct plt_reader *reader, u64 at, u64 slot_address)
{
	const struct named *slot = table_find(&reader->slots, &slot_address);

	if (!slot)
		return false;
	vec_push(&reader->list->names, stub_name(reader, slot));
	add_entry(reader, at, *vec_last(&reader->list->names), SYMBOL_FUNCTION);
	return true;
}

/* Zero, which is in no stub, outside the section. */
static u32 word_at(const struct plt_reader *reader, u64 at)
{
	u64 size = reader->header.sh_size;

	return at < size && size - at >= 4 ? load_le32(reader->code + at) : 0;
}

static void read_a64_stub(struct plt_reader *reader, u64 at)
{
	u32 adrp = word_at(reader, at), ldr = word_at(reader, at + 4);
	u64 page;

	if (!is(adrp, A64_ADRP_X16) || !is(ldr, A64_LDR_X17_X16))
		return;
	a64_data_address(adrp, reader->header.sh_addr + at, &page);
	add_stub(reader, is(word_at(reader, at - 4), A64_BTI_C) ? at - 4 : at,
		 page + bits(ldr, 21, 10) * 8);
}

static u32 a32_expand_immediate(u32 word)
{
	u32 value = bits(word, 7, 0), rotation = 2 * bits(word, 11, 8);

	return value >> rotation | value << (-rotation % 32);
}

static void read_a32_stub(struct plt_reader *reader, u64 at)
{
	bool from_thumb = is(word_at(reader, at - 4), T32_BX_PC);
	u32 slot = reader->header.sh_addr + at + 8, word = word_at(reader, at);

	if (!is(word, A32_ADD_IP_PC))
		return;
	for (int i = 1; i == 1 || (i < A32_STUB_WORDS_MAX && is(word, A32_ADD_IP_IP)); i++) {
		slot += a32_expand_immediate(word);
		word = word_at(reader, at + 4 * i);
	}
	slot += bits(word, 11, 0);
	if (!is(word, A32_LDR_PC_IP) || !add_stub(reader, from_thumb ? at - 4 : at, slot))
		return;
	if (from_thumb)
		add_mark(reader, at - 4, CONTENT_T32);
	add_mark(reader, at, CONTENT_A32);
}

static void read_stubs(struct plt_reader *reader, Elf_Scn *section, const char *name)
{
	Elf_Data *data = elf_rawdata(section, NULL);

	if (!data || !data->d_buf || !data->d_size)
		return;
	reader->code = data->d_buf;
	add_entry(reader, 0, name, SYMBOL_SECTION);
	for (u64 at = 0; at < data->d_size; at += 4) {
		if (reader->layout->machine == EM_ARM)
			read_a32_stub(reader, at);
		else
			read_a64_stub(reader, at);
	}
}

/* The first section with that name, whose header is left in the reader. */
static Elf_Scn *find_section(struct plt_reader *reader, const char *name)
{
	Elf_Scn *section = NULL;
	const char *found;
	size_t names;

	if (elf_getshdrstrndx(reader->elf, &names))
		return NULL;
	while ((section = elf_nextscn(reader->elf, section))) {
		if (!gelf_getshdr(section, &reader->header))
			continue;
		found = elf_strptr(reader->elf, names, reader->header.sh_name);
		if (found && !strcmp(found, name))
			break;
	}
	return section;
}

void elf_read_plt(struct symbol_list *list, Elf *elf, const struct elf_layout *layout)
{
	static const char *const relocations[] = { ".rela.plt", ".rel.plt", ".rela.iplt",
						   ".rel.iplt" };
	static const char *const stubs[] = { ".plt", ".iplt" };
	struct plt_reader reader = { .list = list, .elf = elf, .layout = layout };
	Elf_Scn *section;

	if (layout->relocatable || (layout->machine != EM_AARCH64 && layout->machine != EM_ARM))
		return;
	reader.slots = TABLE(struct named, key);
	reader.resolvers = TABLE(struct named, key);
	index_resolvers(&reader);
	for (size_t i = 0; i < ARRAY_SIZE(relocations); i++) {
		section = find_section(&reader, relocations[i]);
		if (section)
			read_slots(&reader, section);
	}
	for (size_t i = 0; i < ARRAY_SIZE(stubs); i++) {
		section = find_section(&reader, stubs[i]);
		if (section)
			read_stubs(&reader, section, stubs[i]);
	}
	table_clear(&reader.slots);
	table_clear(&reader.resolvers);
}
