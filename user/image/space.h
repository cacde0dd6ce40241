/* SPDX-License-Identifier: MIT */
#ifndef IMAGE_SPACE_H
#define IMAGE_SPACE_H

#include "base/arena.h"
#include "image/image.h"

/* The bytes of @image from @offset on, at the addresses from @start up to @end. */
struct mapping {
	u64 start, end, offset;
	struct image *image;
	const u8 *bytes; /* the code from @start on, if it was generated or patched; or NULL */
};

/* Bit 55 selects the kernel's half of the address space on arm64 Linux. */
static inline bool address_is_kernel(u64 address)
{
	return address & BIT(55);
}

static inline u64 mapping_offset(const struct mapping *mapping, u64 address)
{
	return address - mapping->start + mapping->offset;
}

/* The part of @mapping from @start up to @end, which must be within it. */
static inline struct mapping mapping_part(const struct mapping *mapping, u64 start, u64 end)
{
	return (struct mapping){ start, end, mapping_offset(mapping, start), mapping->image,
				 mapping->bytes ? mapping->bytes + (start - mapping->start) :
						  NULL };
}

/* The code at @address, and in *@size how much of it there is. NULL if the image lacks it. */
const u8 *mapping_code(const struct mapping *mapping, u64 address, size_t *size);
/* The address of its image's entry point; zero unless that is in it. */
u64 mapping_entry(const struct mapping *mapping);

/*
 * An address space at one moment; NULL is the empty one. It never changes, so threads may read
 * it while later ones are made, and its pointer identifies its code.
 */
struct space;

/* @space with @mapping laid over it. The result, and its copy of @mapping, live in @arena. */
const struct space *space_map(struct arena *arena, const struct space *space,
			      const struct mapping *mapping);

/*
 * Copies @space and its bytes to @arena, so that its own arena can be freed. Spaces that shared
 * memory still do. The old space is then good for nothing but another space_move().
 */
const struct space *space_move(struct arena *arena, const struct space *space);

/* The mapping at @address or NULL, and in *@end, if given, where it stops being visible. */
const struct mapping *space_find(const struct space *space, u64 address, u64 *end);
/* Finds where the mapping at @address starts being visible. False if there is none. */
bool space_find_start(const struct space *space, u64 address, u64 *start);
/* The first visible part of a mapping from @start up to @end, cut to fit. False if none. */
bool space_next(const struct space *space, u64 start, u64 end, struct mapping *part);

#endif
