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
	size_t extent; /* the one that is being copied */
};

/* Work space that all copies share. All zeros to begin with. */
struct packer {
	ZSTD_CCtx *zstd;
	u8 *plain, *packed;
};

/* Returns true when the image is complete. In a @hurry, the piece is not compressed. */
bool image_copy_step(struct image_copy *copy, struct packer *packer, struct writer *writer,
		     bool hurry);
void image_copy_free(struct image_copy *copy);
void packer_free(struct packer *packer);

#endif
