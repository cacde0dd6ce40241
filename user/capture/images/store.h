/* SPDX-License-Identifier: MIT */
/* Puts the file behind each executable mapping into the capture, once. */
#ifndef CAPTURE_IMAGES_STORE_H
#define CAPTURE_IMAGES_STORE_H

#include "base/table.h"
#include "capture/spool.h"

struct stored_image {
	u32 number;
	enum ttr_image_state state;
	struct extent code; /* empty unless it is ELF */
};

static inline bool stored_image_has_contents(const struct stored_image *image)
{
	return image->state == TTR_IMAGE_WHOLE || image->state == TTR_IMAGE_SPARSE;
}

struct image_store {
	struct spool *spool;
	notice_fn *notice;
	u32 count;
	struct table index;
};

void image_store_init(struct image_store *store, struct spool *spool, notice_fn *notice);
/* The image for @mapping. Its records come before any that are spooled later. */
struct stored_image image_store_get(struct image_store *store, const struct code_mapping *mapping);
/* An image of what is in @fd, which it takes over. */
struct stored_image image_store_adopt(struct image_store *store, const char *name, int fd);
/* An image with only a name. */
struct stored_image image_store_blank(struct image_store *store, const char *name, u64 time);
/* The one that stands for code that is no longer as in its file. */
struct stored_image image_store_modified(struct image_store *store, u64 time);
void image_store_free(struct image_store *store);

#endif
