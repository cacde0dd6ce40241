/* SPDX-License-Identifier: MIT */
/* Finds the image and the function of an address, and names it. Every view and export uses this. */
#ifndef ANALYSIS_LOCATION_H
#define ANALYSIS_LOCATION_H

#include "decode/flow/block.h"
#include "image/lines.h"
#include "image/symbols.h"

#define UNKNOWN_NAME "[unknown]"

struct location {
	u64 address;
	const struct image *image;   /* NULL if nothing is mapped there */
	u64 offset;		     /* of @address in @image */
	const struct symbol *symbol; /* or NULL */
};

/* @image may be NULL. */
struct location image_locate(const struct image *image, u64 offset, u64 address);
/* Unless @end is NULL, it gets the end of the addresses that share the image and the symbol. */
struct location code_locate(const struct code *code, u64 address, u64 *end);

/* A symbol that comes only from the unwind tables has no name of its own. */
static inline bool symbol_has_name(const struct symbol *symbol)
{
	return symbol && !symbol_is_anonymous(symbol);
}

/* NULL if it has none. An address that a call @returns to is on the line of that call. */
static inline const struct source_line *location_line(const struct location *location, bool returns)
{
	return location->image ? lines_find(location->image, location->offset - returns) : NULL;
}

/* Takes "libc.so.6+0x9cb40" to "0x9cb40" if @image is that file, and leaves any other name. */
const char *name_without_image(const char *name, const struct image *image);

struct location_name {
	const char *text;
	u64 distance;
};

/*
 * Returns the function's name and the distance from its entry. Code with no name gets its image's
 * name and the address that objdump shows. @location must have an image.
 */
struct location_name location_name(const struct location *location);

/* Formats that as "main+0x18", or as "main" at a distance of zero. The caller frees it. */
char *location_text(const struct location *location);

#endif
