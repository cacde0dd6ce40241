/* SPDX-License-Identifier: MIT */
/* Rebuilds the images that are stored in a capture file. */
#ifndef INPUT_CAPTURE_IMAGES_H
#define INPUT_CAPTURE_IMAGES_H

#include <zstd.h>

#include "image/machine.h"
#include "input/capture/stream.h"

/* Initialise it to zero, and set @machine. */
struct capture_images {
	struct machine *machine;
	VEC(struct capture_image) all;
	u64 reserved, unpacked, filled; /* bytes of address space, of pieces, and of memory */
	ZSTD_DCtx *zstd;
	u8 *piece;
};

enum capture_result capture_images_begin(struct capture_images *images, const struct record *record,
					 struct error *err);
/* @file_size is how much of the file has been read. */
enum capture_result capture_images_fill(struct capture_images *images, const struct record *record,
					u64 file_size, struct error *err);
enum capture_result capture_images_end(struct capture_images *images, const struct record *record);
/* Returns NULL until the image's IMAGE_END record. After that the image never changes. */
struct image *capture_images_find(const struct capture_images *images, u32 number);
void capture_images_free(struct capture_images *images);

#endif
