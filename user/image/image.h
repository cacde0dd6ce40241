/* SPDX-License-Identifier: MIT */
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

/* The contents of a file that holds code: an ELF file, or a plain dump of memory. */
struct image {
	char *name;	/* its path where it ran, safe to print */
	const u8 *data; /* NULL if the code is not to be had */
	size_t size;
	/* These cost an input nothing, so no work may be in proportion to them. */
	VEC(struct hole) holes;	 /* in order, and apart */
	size_t omitted;		 /* their sum */
	bool mismatched;	 /* no data, because the file that was found has another build ID */
	bool modified;		 /* no data, because the code was changed in memory */
	struct symbols *symbols; /* made on first use, by symbols.c */
	struct lines *lines;	 /* likewise, by lines.c */
	/* Where its debug file and its sources may be. If NULL, no other file is opened. */
	const struct debug_search *search;
	struct image *debug; /* for debug_file.c */
	bool debug_sought;
};

/* An image with no contents yet. */
struct image *image_new(const char *name);
/* Gives @image the contents of a regular file. */
int image_load(struct image *image, const char *path, struct error *err);
/* Gives @image @size zero bytes for the caller to fill. Untouched pages cost nothing. */
u8 *image_allocate(struct image *image, size_t size);
/* The same for a size that an input gives. NULL, with errno, if there is no room. */
u8 *image_reserve(struct image *image, u64 size);
/* Adds a hole after those that it has. */
void image_omit(struct image *image, u64 start, u64 end);
/* The first hole that ends after @offset, cut to start no sooner. With none, it is at the top. */
struct hole image_next_hole(const struct image *image, u64 offset);
/* Whether those bytes are in it, and in no hole. */
bool image_holds(const struct image *image, u64 offset, u64 size);

static inline size_t image_held_size(const struct image *image)
{
	return image->size - image->omitted;
}

/* Takes the contents away again. */
void image_unload(struct image *image);
/* A new image with a copy of the contents. NULL, with errno, if there is no room. */
struct image *image_duplicate(const struct image *image);
/* A new image with all that @image has. That keeps only its name. */
struct image *image_take(struct image *image);
void image_free(struct image *image);

#endif
