/* SPDX-License-Identifier: MIT */
#ifndef IMAGE_IMAGE_H
#define IMAGE_IMAGE_H

#include "base/error.h"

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

/* The contents of a file that holds code: an ELF file, or a plain dump of memory. */
struct image {
	char *name;	/* its path where it ran, safe to print */
	const u8 *data; /* NULL if the code is not to be had */
	size_t size;
	bool mismatched;	 /* no data, because the file that was found has another build ID */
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
/* Takes the contents away again. */
void image_unload(struct image *image);
/* A new image with all that @image has. That keeps only its name. */
struct image *image_take(struct image *image);
void image_free(struct image *image);

#endif
