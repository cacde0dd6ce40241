/* SPDX-License-Identifier: MIT */
/* Symbols as they are read, unsorted and overlapping. symbols.c sorts them. */
#ifndef IMAGE_SYMBOL_LIST_H
#define IMAGE_SYMBOL_LIST_H

#include "image/elf.h"
#include "image/symbols.h"

/* When names share an address, earlier values of these two enums are preferred. */
enum symbol_type {
	SYMBOL_FUNCTION,
	SYMBOL_RESOLVER, /* an IFUNC: code that chooses an implementation */
	SYMBOL_LABEL,
	SYMBOL_SECTION,
	SYMBOL_UNWIND, /* has no name */
};

enum symbol_binding {
	SYMBOL_GLOBAL,
	SYMBOL_WEAK,
	SYMBOL_LOCAL,
};

struct symbol_entry {
	u64 start, end; /* without @sized, @end is only an upper bound */
	const char *name;
	u64 address; /* of a SYMBOL_UNWIND */
	bool sized;
	u8 type, binding;
	u8 local_entry; /* see symbol_local_entry() */
};

struct content_mark {
	u64 start;
	enum content content;
	bool implied; /* from a function's Thumb bit; a mapping symbol overrides it */
};

struct symbol_list {
	VEC(struct symbol_entry) entries;
	VEC(struct content_mark) marks;
	string_list names; /* owns the names that are not in an ELF string table */
};

/* Names @entry `f@plt`, where f is @function without any version suffix. */
void symbol_list_name_stub(struct symbol_list *list, struct symbol_entry *entry,
			   const char *function);

/*
 * These add to @list, whose names then point into @elf. elf_read_symbols() reads the table of @type
 * from @elf, which is @image or its debug file, and returns false if it added nothing.
 */
bool elf_read_symbols(struct symbol_list *list, Elf *elf, u32 type, const struct image *image,
		      const struct elf_layout *layout);
/* Call this after elf_read_symbols(): an IFUNC's stub is named after its resolver. */
void elf_read_plt(struct symbol_list *list, Elf *elf, const struct image *image,
		  const struct elf_layout *layout);
void elf_read_go(struct symbol_list *list, Elf *elf, const struct image *image,
		 const struct elf_layout *layout);
void elf_read_unwind(struct symbol_list *list, Elf *elf, const struct image *image,
		     const struct elf_layout *layout);

#endif
