/* SPDX-License-Identifier: MIT */
/* Writes one image's records, a piece at a time. */
#ifndef CAPTURE_IMAGES_COPY_H
#define CAPTURE_IMAGES_COPY_H

#include <zstd.h>

#include "capture/images/code_file.h"
#include "format/writer.h"

struct image_copy {
	u32 number;
	u64 time;
	char *name;
	enum ttr_image_state state;
	struct code_file file; /* if it is not open, the image has no contents */

	bool begun;
	size_t extent; /* index of the extent that is being copied */
};

/* Buffers that all copies share. Initialize it to zero. */
struct compressor {
	ZSTD_CCtx *zstd;
	u8 *plain, *compressed;
};

/* Writes the next piece, uncompressed if @hurry. Returns true when the image is complete. */
bool image_copy_step(struct image_copy *copy, struct compressor *compressor, struct writer *writer,
		     bool hurry);
void image_copy_free(struct image_copy *copy);
void compressor_free(struct compressor *compressor);

#endif
