// SPDX-License-Identifier: MIT
#include "capture/images/kernel_elf.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "image/module_stubs.h"

enum {
	SECTION_TEXT = 1,
	SECTION_SYMBOLS,
	SECTION_STRINGS,
	SECTION_COUNT
};

/* The start of the file. The sections' contents follow in order. */
union elf_headers {
	struct {
		Elf64_Ehdr header;
		Elf64_Phdr segment;
		Elf64_Shdr sections[SECTION_COUNT];
	};
	u8 bytes[KERNEL_ELF_TEXT_OFFSET];
};

/* One table of strings serves the symbols and the sections. */
struct elf_tables {
	VEC(Elf64_Sym) symbols;
	VEC(char) strings;
	size_t locals;
};

static u32 add_string(struct elf_tables *tables, const char *text)
{
	u32 at = tables->strings.count;

	vec_append(&tables->strings, text, strlen(text) + 1);
	return at;
}

static void add_symbols(struct elf_tables *tables, const struct kernel_text *text,
			const struct kernel_symbols *symbols, bool global)
{
	const struct kernel_symbol *symbol = kernel_symbols_from(symbols, text->start);
	const struct kernel_symbol *end = kernel_symbols_from(symbols, text->end);

	for (; symbol < end; symbol++) {
		Elf64_Sym entry = {
			.st_info = ELF64_ST_INFO(global ? STB_GLOBAL : STB_LOCAL, STT_FUNC),
			.st_shndx = SECTION_TEXT,
			.st_value = symbol->address,
		};

		if (!symbol->function || symbol->global != global)
			continue;
		entry.st_name = add_string(tables, symbol->name);
		vec_push(&tables->symbols, entry);
	}
}

/* If several symbols have this address, a global one is preferred. */
static const char *function_at(const void *context, u64 address)
{
	const struct kernel_symbols *symbols = context;
	const struct kernel_symbol *symbol = kernel_symbols_from(symbols, address);
	const char *name = NULL;

	for (; symbol < symbols->all.at + symbols->all.count && symbol->address == address;
	     symbol++)
		if (symbol->function && (!name || symbol->global))
			name = symbol->name;
	return name;
}

static void add_stubs(struct elf_tables *tables, const struct kernel_text *text,
		      const struct kernel_symbols *symbols)
{
	const struct stub_code code = { ISA_A64, text->code, text->start,
					.size = text->end - text->start };
	module_stubs_t stubs = { 0 };

	if (text->machine == EM_AARCH64)
		module_stubs_find(&stubs, &code, function_at, symbols);
	vec_for_each(stub, &stubs)
		vec_push(&tables->symbols,
			 (Elf64_Sym){ .st_name = add_string(tables, stub->name),
				      .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
				      .st_shndx = SECTION_TEXT,
				      .st_value = stub->address,
				      .st_size = MODULE_STUB_SIZE });
	module_stubs_free(&stubs);
}

static void describe_file(union elf_headers *headers, const struct kernel_text *text)
{
	headers->header = (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_EXEC,
		.e_machine = text->machine,
		.e_version = EV_CURRENT,
		.e_phoff = offsetof(union elf_headers, segment),
		.e_shoff = offsetof(union elf_headers, sections),
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 1,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = SECTION_COUNT,
		.e_shstrndx = SECTION_STRINGS,
	};
	headers->segment = (Elf64_Phdr){
		.p_type = PT_LOAD,
		.p_flags = PF_R | PF_X,
		.p_offset = sizeof(*headers),
		.p_vaddr = text->start,
		.p_filesz = text->end - text->start,
		.p_memsz = text->end - text->start,
	};
}

static void describe_sections(union elf_headers *headers, struct elf_tables *tables)
{
	Elf64_Shdr *sections = headers->sections;

	sections[SECTION_TEXT] = (Elf64_Shdr){
		.sh_name = add_string(tables, ".text"),
		.sh_type = SHT_PROGBITS,
		.sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		.sh_addr = headers->segment.p_vaddr,
		.sh_offset = headers->segment.p_offset,
		.sh_size = headers->segment.p_filesz,
	};
	sections[SECTION_SYMBOLS] = (Elf64_Shdr){
		.sh_name = add_string(tables, ".symtab"),
		.sh_type = SHT_SYMTAB,
		.sh_size = tables->symbols.count * sizeof(Elf64_Sym),
		.sh_link = SECTION_STRINGS,
		.sh_info = tables->locals,
		.sh_entsize = sizeof(Elf64_Sym),
	};
	sections[SECTION_STRINGS].sh_name = add_string(tables, ".strtab");
	sections[SECTION_STRINGS].sh_type = SHT_STRTAB;
	sections[SECTION_STRINGS].sh_size = tables->strings.count;
	for (int i = SECTION_SYMBOLS; i < SECTION_COUNT; i++)
		sections[i].sh_offset = sections[i - 1].sh_offset + sections[i - 1].sh_size;
}

static int write_file(const union elf_headers *headers, const u8 *code,
		      const struct elf_tables *tables)
{
	const Elf64_Shdr *sections = headers->sections, *last = &sections[SECTION_STRINGS];
	const struct iovec parts[] = {
		{ (void *)headers, sizeof(*headers) },
		{ (void *)code, sections[SECTION_TEXT].sh_size },
		{ tables->symbols.at, sections[SECTION_SYMBOLS].sh_size },
		{ tables->strings.at, last->sh_size },
	};
	int fd = memfd_create("kernel", MFD_CLOEXEC);

	if (fd < 0 ||
	    writev(fd, parts, ARRAY_SIZE(parts)) == (ssize_t)(last->sh_offset + last->sh_size))
		return fd;
	close(fd);
	return -1;
}

int kernel_elf_make(const struct kernel_text *text, const struct kernel_symbols *symbols)
{
	union elf_headers headers = { .bytes = { 0 } };
	struct elf_tables tables = { 0 };
	int fd;

	add_string(&tables, "");
	vec_push(&tables.symbols, (Elf64_Sym){ 0 });
	add_symbols(&tables, text, symbols, false);
	add_stubs(&tables, text, symbols);
	tables.locals = tables.symbols.count;
	add_symbols(&tables, text, symbols, true);
	describe_file(&headers, text);
	describe_sections(&headers, &tables);
	fd = write_file(&headers, text->code, &tables);
	vec_free(&tables.symbols);
	vec_free(&tables.strings);
	return fd;
}
