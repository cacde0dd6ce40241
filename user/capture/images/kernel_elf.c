// SPDX-License-Identifier: MIT
#include "capture/images/kernel_elf.h"

#include <libelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "image/module_stubs.h"

enum {
	SECTION_TEXT = 1,
	SECTION_SYMBOLS,
	SECTION_STRINGS,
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

/* libelf places the section, and works out its size from @data. */
static void add_section(Elf *elf, Elf64_Shdr header, Elf_Data data)
{
	Elf_Scn *section = allocated(elf_newscn(elf));

	data.d_version = EV_CURRENT;
	*(Elf_Data *)allocated(elf_newdata(section)) = data;
	*elf64_getshdr(section) = header;
}

static bool write_file(Elf *elf, const struct kernel_text *text, struct elf_tables *tables)
{
	u32 text_name = add_string(tables, ".text"), symbols_name = add_string(tables, ".symtab");
	u32 strings_name = add_string(tables, ".strtab");
	Elf64_Ehdr *header = allocated(elf64_newehdr(elf));
	u64 size = text->end - text->start;

	header->e_type = ET_EXEC;
	header->e_machine = text->machine;
	header->e_shstrndx = SECTION_STRINGS;
	*(Elf64_Phdr *)allocated(elf64_newphdr(elf, 1)) =
		(Elf64_Phdr){ PT_LOAD,	   PF_R | PF_X,	     KERNEL_ELF_TEXT_OFFSET,
			      text->start, .p_filesz = size, .p_memsz = size };
	add_section(elf,
		    (Elf64_Shdr){ text_name, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
				  .sh_addr = text->start },
		    (Elf_Data){ (void *)text->code, .d_size = size,
				.d_align = KERNEL_ELF_TEXT_OFFSET });
	add_section(elf,
		    (Elf64_Shdr){ symbols_name, SHT_SYMTAB, .sh_link = SECTION_STRINGS,
				  .sh_info = tables->locals },
		    (Elf_Data){ tables->symbols.at, ELF_T_SYM,
				.d_size = tables->symbols.count * sizeof(Elf64_Sym),
				.d_align = sizeof(u64) });
	add_section(
		elf, (Elf64_Shdr){ strings_name, .sh_type = SHT_STRTAB },
		(Elf_Data){ tables->strings.at, .d_size = tables->strings.count, .d_align = 1 });
	return elf_update(elf, ELF_C_WRITE) >= 0;
}

int kernel_elf_make(const struct kernel_text *text, const struct kernel_symbols *symbols)
{
	int fd = memfd_create("kernel", MFD_CLOEXEC);
	struct elf_tables tables = { 0 };
	bool written;
	Elf *elf;

	if (fd < 0)
		return -1;
	add_string(&tables, "");
	vec_push(&tables.symbols, (Elf64_Sym){ 0 });
	add_symbols(&tables, text, symbols, false);
	add_stubs(&tables, text, symbols);
	tables.locals = tables.symbols.count;
	add_symbols(&tables, text, symbols, true);
	elf_version(EV_CURRENT);
	elf = allocated(elf_begin(fd, ELF_C_WRITE, NULL));
	written = write_file(elf, text, &tables);
	elf_end(elf);
	vec_free(&tables.symbols);
	vec_free(&tables.strings);
	if (written)
		return fd;
	close(fd);
	return -1;
}
