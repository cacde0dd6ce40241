/* SPDX-License-Identifier: MIT */
/* Symbols as their sources give them, unsorted and overlapping, for symbols.c to put in order. */
#ifndef IMAGE_SYMBOL_LIST_H
#define IMAGE_SYMBOL_LIST_H

#include "image/elf.h"
#include "image/symbols.h"

/* Among the names of one address, the earlier of each of these is preferred. */
enum symbol_type {
	SYMBOL_FUNCTION,
	SYMBOL_RESOLVER, /* an IFUNC names the code that chooses the function */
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
	u64 start, end; /* unless it is @sized, @end is only a limit */
	const char *name;
	u64 address; /* of a SYMBOL_UNWIND */
	bool sized;
	u8 type, binding;
	u8 local_entry; /* see symbol_local_entry() */
};

struct content_mark {
	u64 start;
	enum content content;
	bool implied; /* by a function's Thumb bit, which a mapping symbol overrules */
};

struct symbol_list {
	VEC(struct symbol_entry) entries;
	VEC(struct content_mark) marks;
	VEC(char *) names; /* those that are not in an ELF string table */
};

/* Names @entry `f@plt`, after a @function that may have a version. */
void symbol_list_name_stub(struct symbol_list *list, struct symbol_entry *entry,
			   const char *function);

/*
 * These add to @list, whose names then point into @elf. This one reads the table of that @type,
 * from @image or its debug file, and is false if that gave nothing.
 */
bool elf_read_symbols(struct symbol_list *list, Elf *elf, u32 type, const struct image *image,
		      const struct elf_layout *layout);
/* Call this second: a stub for an IFUNC is named after the resolver in @list. */
void elf_read_plt(struct symbol_list *list, Elf *elf, const struct image *image,
		  const struct elf_layout *layout);
void elf_read_go(struct symbol_list *list, Elf *elf, const struct image *image,
		 const struct elf_layout *layout);
void elf_read_unwind(struct symbol_list *list, Elf *elf, const struct image *image,
		     const struct elf_layout *layout);

#endif
