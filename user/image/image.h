/* SPDX-License-Identifier: MIT */
/* An image: the contents of an ELF file or a dump of memory, with its cached symbols and lines. */
#ifndef IMAGE_IMAGE_H
#define IMAGE_IMAGE_H

#include "base/error.h"
#include "base/vec.h"

#define BUILD_ID_MAX 64

struct build_id {
	u8 size; /* zero if there is none */
	u8 bytes[BUILD_ID_MAX];
};

struct build_id_text {
	char digits[2 * BUILD_ID_MAX + 1];
};

struct build_id_text build_id_text(const struct build_id *id);

static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

/* Bytes of an image that its capture left out. They read as zero. */
struct hole {
	u64 start, end;
};

#define MODIFIED_IMAGE_NAME "[modified code]"

struct image {
	char *name;	/* its path where it ran, safe to print */
	u32 number;	/* its index among the images of its machine */
	const u8 *data; /* NULL if the code is not available */
	size_t size;
	/* An input can declare huge holes for free, so no work may depend on their size. */
	VEC(struct hole) holes; /* sorted, without overlaps */
	size_t omitted;		/* the total size of the holes */
	bool mismatched;	/* no data, because the file that was found has another build ID */
	bool modified;		/* no data, because the code was changed in memory */
	/*
	 * It has no file, and only its mappings have the code that runs. @data is then just for
	 * listings, and has the first code that was seen at each offset.
	 */
	bool generated;
	u64 address, span;	   /* of a generated image. Its @size is zero until it has data */
	bool has_versions;	   /* some mapping of it has bytes of its own */
	struct elf_layout *layout; /* made on first use, by image_layout() */
	struct symbols *symbols;   /* made on first use, by symbols.c */
	struct image_lines *lines; /* made on first use, by lines.c */
	/* Where its debug file and its sources may be. If NULL, no other file is opened. */
	const struct debug_search *search;
	struct image *debug; /* for debug_file.c */
	bool debug_sought;
	/* What a recording says of a file that was not found, whose debug file may still name it.
	 */
	struct {
		bool mapped;
		u64 offset; /* of its first mapping */
		struct build_id id;
	} absent;
};

/* An image with no contents yet. */
struct image *image_new(const char *name);
/* Maps a regular file as the contents of @image. */
int image_load(struct image *image, const char *path, struct error *err);
/* A new image of the regular file at @path, or NULL. */
struct image *image_open(const char *path, struct error *err);
/* Allocates @size zeroed bytes as the contents. Untouched pages use no memory. */
u8 *image_allocate(struct image *image, size_t size);
/* Like image_allocate(), for an untrusted size. Returns NULL, with errno, on failure. */
u8 *image_reserve(struct image *image, u64 size);
/* Copies @bytes to where a generated image has none yet. They must fit in its span. */
void image_fill_unknown(struct image *image, u64 offset, const u8 *bytes, size_t size);
/* Adds a hole, which must come after all existing holes. */
void image_omit(struct image *image, u64 start, u64 end);
/* The first hole that ends after @offset, clipped to @offset. With none, it is at UINT64_MAX. */
struct hole image_next_hole(const struct image *image, u64 offset);
/* Whether all @size bytes at @offset are inside @image and outside its holes. */
bool image_holds(const struct image *image, u64 offset, u64 size);

static inline size_t image_held_size(const struct image *image)
{
	return image->size - image->omitted;
}

void image_unload(struct image *image);
/* A new image with the contents and @more zeros. NULL, with errno, if there is no room. */
struct image *image_duplicate(const struct image *image, u64 more);
/* Moves everything from @image to a new image. @image keeps only its name. */
struct image *image_take(struct image *image);
/* @image may be NULL. */
void image_free(struct image *image);
DEFINE_FREE(image, struct image *, image_free(*it))

#endif
