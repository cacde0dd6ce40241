// SPDX-License-Identifier: MIT
/* Names for PLT stubs: each is named after the relocation that fills its slot. */
#include "base/table.h"
#include "image/plt_stubs.h"
#include "image/symbol_list.h"

/* Longer names are truncated, because a hostile file could give one to every stub. */
#define STUB_NAME_MAX 4096
/* The TOC pointer is this far into the GOT, so that a signed offset reaches 64 KiB. */
#define PPC64_TOC_BIAS 0x8000

static const struct plt_kind {
	u32 machine;
	u32 relocations[3]; /* the types that fill a slot */
	u32 alignment;	    /* of a stub */
	stub_fn *stub_at;
} kinds[] = {
	{ EM_AARCH64, { R_AARCH64_JUMP_SLOT, R_AARCH64_IRELATIVE }, 4, a64_stub_at },
	{ EM_ARM, { R_ARM_JUMP_SLOT, R_ARM_IRELATIVE }, 4, a32_stub_at },
	{ EM_PPC64, { R_PPC64_JMP_SLOT, R_PPC64_IRELATIVE, R_PPC64_JMP_IREL }, 4, ppc64_stub_at },
	{ EM_X86_64,
	  { R_X86_64_JUMP_SLOT, R_X86_64_IRELATIVE, R_X86_64_GLOB_DAT },
	  8,
	  x86_64_stub_at },
};

/* A GOT slot keyed by its address, or an IFUNC resolver keyed by its file offset. */
struct named_address {
	u64 key;
	const char *name; /* NULL for a slot that a resolver fills */
	u64 resolver;
};

struct plt_reader {
	struct symbol_list *list;
	Elf *elf;
	const struct image *image;
	const struct elf_layout *layout;
	const struct plt_kind *kind;
	struct table slots, resolvers;
	struct stub_code code;
};

void symbol_list_name_stub(struct symbol_list *list, struct symbol_entry *entry,
			   const char *function)
{
	int length = strnlen(function, STUB_NAME_MAX);
	const char *version = memchr(function, '@', length);

	vec_push(&list->names,
		 xasprintf("%.*s@plt", version ? (int)(version - function) : length, function));
	entry->name = *vec_last(&list->names);
}

static bool fills_slot(const struct plt_kind *kind, u64 type)
{
	for (size_t i = 0; type && i < ARRAY_SIZE(kind->relocations); i++)
		if (type == kind->relocations[i])
			return true;
	return false;
}

static void read_slots(struct plt_reader *reader, const char *name)
{
	GElf_Shdr header = { 0 }, table_header = { 0 };
	Elf_Data *data = elf_getdata(elf_find_section(reader->elf, name, &header), NULL);
	Elf_Scn *table = elf_getscn(reader->elf, header.sh_link);
	Elf_Data *symbols = elf_getdata(table, NULL);
	GElf_Sym symbol;
	GElf_Rela rela;

	gelf_getshdr(table, &table_header);
	for (int i = 0; elf_relocation_read(data, i, &rela); i++) {
		u32 index = GELF_R_SYM(rela.r_info);
		struct named_address *slot;

		if (!fills_slot(reader->kind, GELF_R_TYPE(rela.r_info)))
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
		struct named_address *resolver;

		if (entry->type != SYMBOL_RESOLVER)
			continue;
		resolver = table_get(&reader->resolvers, &entry->start);
		if (!resolver->name || strlen(entry->name) < strlen(resolver->name))
			resolver->name = entry->name;
	}
}

/* Returns NULL for an unnamed resolver. Under ELFv1, @address is that of a descriptor. */
static const char *resolver_name(const struct plt_reader *reader, u64 address)
{
	const u8 *descriptor = elf_layout_bytes(reader->layout, reader->image, address, 8);
	const struct named_address *named = NULL;
	u64 offset;

	if (elf_layout_offset(reader->layout, address, &offset))
		named = table_find(&reader->resolvers, &offset);
	if (!named && descriptor && reader->kind->machine == EM_PPC64 &&
	    elf_layout_offset(reader->layout, elf_layout_load(reader->layout, descriptor, 8),
			      &offset))
		named = table_find(&reader->resolvers, &offset);
	return named ? named->name : NULL;
}

static void add_mark(struct plt_reader *reader, u64 offset, enum content content)
{
	vec_push(&reader->list->marks, (struct content_mark){ offset, content, true });
}

static void add_stub(struct plt_reader *reader, const struct stub *stub, u64 base,
		     const struct named_address *slot)
{
	const char *name = slot->name ?: resolver_name(reader, slot->resolver);
	char *unnamed __free(memory) = xasprintf("*ABS*+%#" PRIx64, slot->resolver);
	/* A match among functions may be a function's tail. A label does not split that. */
	struct symbol_entry entry = { .start = base + stub->start,
				      .end = base + (stub->end ?: reader->code.size),
				      .type = stub->end ? SYMBOL_LABEL : SYMBOL_FUNCTION };

	symbol_list_name_stub(reader->list, &entry, name ?: unnamed);
	vec_push(&reader->list->entries, entry);
	if (stub->from_thumb)
		add_mark(reader, entry.start, CONTENT_T32);
	if (reader->kind->machine == EM_ARM)
		add_mark(reader, entry.start + (stub->from_thumb ? 4 : 0), CONTENT_A32);
}

static void read_stubs(struct plt_reader *reader, u64 offset, u64 address, u64 size)
{
	if (!image_holds(reader->image, offset, size))
		return;
	reader->code.bytes = reader->image->data + offset;
	reader->code.address = address;
	reader->code.size = size;
	for (u64 at = 0; at < size; at += reader->kind->alignment) {
		struct stub stub = { 0 };
		const struct named_address *slot;

		if (!reader->kind->stub_at(&reader->code, at, &stub))
			continue;
		slot = table_find(&reader->slots, &stub.slot);
		if (slot)
			add_stub(reader, &stub, offset, slot);
	}
}

static void read_stub_sections(struct plt_reader *reader)
{
	static const char *const names[] = { ".plt", ".iplt", ".plt.sec", ".plt.got" };
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!elf_find_section(reader->elf, names[i], &header) ||
		    header.sh_type == SHT_NOBITS ||
		    header.sh_offset + header.sh_size <= header.sh_offset)
			continue;
		vec_push(&reader->list->entries,
			 (struct symbol_entry){ .start = header.sh_offset,
						.end = header.sh_offset + header.sh_size,
						.name = names[i],
						.type = SYMBOL_SECTION });
		read_stubs(reader, header.sh_offset, header.sh_addr, header.sh_size);
	}
}

/* PowerPC's .plt is only the slots. The linker puts the stubs among the code that calls them. */
static void read_scattered_stubs(struct plt_reader *reader)
{
	GElf_Shdr got;

	if (elf_find_section(reader->elf, ".got", &got))
		reader->code.toc = got.sh_addr + PPC64_TOC_BIAS;
	vec_for_each(code, &reader->layout->code)
		read_stubs(reader, code->offset, code->address, code->size);
}

void elf_read_plt(struct symbol_list *list, Elf *elf, const struct image *image,
		  const struct elf_layout *layout)
{
	static const char *const relocations[] = { ".rela.plt", ".rel.plt", ".rela.iplt",
						   ".rel.iplt" };
	struct plt_reader reader = { .list = list, .elf = elf, .image = image, .layout = layout };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].machine == layout->machine)
			reader.kind = &kinds[i];
	if (layout->relocatable || !reader.kind)
		return;
	elf_layout_isa(layout, &reader.code.isa);
	reader.slots = TABLE(struct named_address, key);
	reader.resolvers = TABLE(struct named_address, key);
	index_resolvers(&reader);
	for (size_t i = 0; i < ARRAY_SIZE(relocations); i++)
		read_slots(&reader, relocations[i]);
	/* .rela.dyn is long, and on Arm it fills no stub's slot. */
	if (!isa_is_arm(reader.code.isa))
		read_slots(&reader, ".rela.dyn");
	if (layout->machine == EM_PPC64)
		read_scattered_stubs(&reader);
	else
		read_stub_sections(&reader);
	table_clear(&reader.slots);
	table_clear(&reader.resolvers);
}
