/* SPDX-License-Identifier: MIT */
/*
 * The functions of an image, by file offset. The first look-up builds the table, so the image must
 * have its contents by then. The table is a cache, so these functions take a const image. Use it
 * from one thread at a time.
 */
#ifndef IMAGE_SYMBOLS_H
#define IMAGE_SYMBOLS_H

#include "image/image.h"

/* An image's symbols are sorted, never overlap, and live as long as the image. */
struct symbol {
	u64 start, end;
	/* The rest is for symbols.c. */
	const struct symbol_entry *entries; /* the names at @start, best first */
	u32 entry_count;
	char *name;
};

/* The kind of some bytes, according to Arm's mapping symbols or else the Thumb bit. */
enum content {
	CONTENT_UNKNOWN,
	CONTENT_A64,
	CONTENT_A32,
	CONTENT_T32,
	CONTENT_DATA,
};

/* The function that holds @offset, or NULL. */
const struct symbol *symbols_find(const struct image *image, u64 offset);
/* The function that holds @offset, or else the next after it. NULL if there is neither. */
const struct symbol *symbols_from(const struct image *image, u64 offset);
/* The end of the last symbol that ends by @offset, or zero. */
u64 symbols_end_before(const struct image *image, u64 offset);

/* Returns the address that objdump shows for @offset, or @offset itself in a memory dump. */
u64 symbols_link_address(const struct image *image, u64 offset);

/* Returns the kind of the bytes at @offset, and in *@end the offset of the next mark. */
enum content symbols_content(const struct image *image, u64 offset, u64 *end);

/* Whether @symbol comes only from the unwind tables, and so is named by its link address. */
bool symbol_is_anonymous(const struct symbol *symbol);
/* Whether @symbol is an IFUNC resolver, which only chooses the function of that name. */
bool symbol_is_resolver(const struct symbol *symbol);
/* Returns the offset of an ELFv2 function's local entry point, or zero. */
unsigned int symbol_local_entry(const struct symbol *symbol);
/* Demangled, and safe to print. */
const char *symbol_name(const struct symbol *symbol);
/* Whether @name is one of its aliases: mangled, demangled, or demangled without parameters. */
bool symbol_is_named(const struct symbol *symbol, const char *name);

/*
 * Adds a function that the image's own tables lack, for example from kallsyms. It ends at the next
 * function, or at @limit if that is sooner. @name is copied. Invalidates earlier look-ups.
 */
void symbols_add(struct image *image, const char *name, u64 start, u64 limit, bool global);
/* The same for a function whose size is known, which outranks what the unwind tables give. */
void symbols_add_sized(struct image *image, const char *name, u64 start, u64 size);

void symbols_free(struct symbols *symbols);

#endif
