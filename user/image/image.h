/* SPDX-License-Identifier: MIT */
#ifndef IMAGE_IMAGE_H
#define IMAGE_IMAGE_H

#include "base/error.h"

#define BUILD_ID_MAX 64

struct build_id {
	u8 size; /* zero if there is none */
	u8 bytes[BUILD_ID_MAX];
};

/* The contents of a file that holds code: an ELF file, or a plain dump of memory. */
struct image {
	char *name;	/* its path where it ran, safe to print */
	const u8 *data; /* NULL if the code is not to be had */
	size_t size;
	bool mismatched;	 /* no data, because the file that was found has another build ID */
	struct symbols *symbols; /* made on first use, by symbols.c */
};

/* An image with no contents yet. */
struct image *image_new(const char *name);
/* Gives @image the contents of a regular file. */
int image_load(struct image *image, const char *path, struct error *err);
/* Gives @image @size zero bytes for the caller to fill. Untouched pages cost nothing. */
u8 *image_allocate(struct image *image, size_t size);
/* Takes the contents away again. */
void image_unload(struct image *image);
void image_free(struct image *image);

#endif
