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
	int inotify;		       /* watches the stored files; or -1 */
	VEC(struct known_image) known; /* by image number */
	struct stored_image unused;    /* its state is zero until it is needed */
	struct table index;
};

void image_store_init(struct image_store *store, struct spool *spool, notice_fn *notice);
/* Returns the image for @mapping. Its records precede any that are spooled later. */
struct stored_image image_store_get(struct image_store *store, const struct code_mapping *mapping);
/* Stores the contents of @fd as an image, and takes ownership of @fd. */
struct stored_image image_store_adopt(struct image_store *store, const char *name, int fd);
/* Returns an image that has a name but no contents. */
struct stored_image image_store_blank(struct image_store *store, const char *name, u64 time);
/* These two return images for anonymous memory. The second is for where no code has been yet. */
struct stored_image image_store_anonymous(struct image_store *store, u64 time);
struct stored_image image_store_unused(struct image_store *store, u64 time);
/* Returns the placeholder image for code that no longer matches its file. */
struct stored_image image_store_modified(struct image_store *store, u64 time);
/* Whether image @number's file has inotify's @watch, or any watch if that is -1. */
bool image_store_watches(const struct image_store *store, u32 number, int watch);
bool image_store_is_file(const struct image_store *store, u32 number);
/* Whether @part is of a file, and that has @bytes there. */
bool image_store_has(const struct image_store *store, const struct ttr_map *part, const u8 *bytes);

static inline bool image_store_is_unused(const struct image_store *store, u32 number)
{
	return store->unused.state && number == store->unused.number;
}

void image_store_free(struct image_store *store);

#endif
