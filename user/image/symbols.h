/* SPDX-License-Identifier: MIT */
/*
 * The functions of an image, by file offset. The table is made by the first look-up, so the
 * image must have its contents by then. It is a cache, which is why a const image will do, and
 * it is for one thread at a time.
 */
#ifndef IMAGE_SYMBOLS_H
#define IMAGE_SYMBOLS_H

#include "image/image.h"

/* One image's symbols are sorted and never overlap. They last as long as it does. */
struct symbol {
	u64 start, end;
	/* The rest is for symbols.c. */
	const struct symbol_entry *entries; /* the names at @start, best first */
	u32 entry_count;
	char *name;
};

/* What Arm's mapping symbols, or failing them the Thumb bit, say that some bytes are. */
enum content {
	CONTENT_UNKNOWN,
	CONTENT_A64,
	CONTENT_A32,
	CONTENT_T32,
	CONTENT_DATA,
};

/* The function that holds @offset, or NULL. */
const struct symbol *symbols_find(const struct image *image, u64 offset);
/* The same, or else the next one after @offset. NULL if there is neither. */
const struct symbol *symbols_from(const struct image *image, u64 offset);

/* What code with no name is known by: its address as objdump shows it, or in a dump, @offset. */
u64 symbols_link_address(const struct image *image, u64 offset);

/* What is at @offset, and in *@end where that next changes. */
enum content symbols_content(const struct image *image, u64 offset, u64 *end);

/* Whether it is known from the unwind tables alone, and so is named by its link address. */
bool symbol_is_anonymous(const struct symbol *symbol);
/* Whether one of its names is an IFUNC: it then only chooses the function of that name. */
bool symbol_is_resolver(const struct symbol *symbol);
/* How far into it an ELFv2 function is entered by callers that share its TOC. Else zero. */
unsigned int symbol_local_entry(const struct symbol *symbol);
/* Demangled, and safe to print. */
const char *symbol_name(const struct symbol *symbol);
/* Whether @name is one of its aliases: mangled, demangled, or demangled without parameters. */
bool symbol_is_named(const struct symbol *symbol, const char *name);

/*
 * Adds a function that the image's own tables lack, as from kallsyms. It ends at the next one,
 * or at @limit if that is sooner. @name is copied. Symbols found before are no longer valid.
 */
void symbols_add(struct image *image, const char *name, u64 start, u64 limit, bool global);

void symbols_free(struct symbols *symbols);

#endif
