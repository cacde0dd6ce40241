/* SPDX-License-Identifier: MIT */
/* Copies of images under one directory, where perf's --symfs finds them. */
#ifndef OUTPUT_SYMFS_H
#define OUTPUT_SYMFS_H

#include "image/space.h"
#include "output/lexicon.h"

struct symfs {
	char *root;
	struct lexicon paths; /* that are taken */
	struct table copies;
};

/* Takes @root over. */
void symfs_init(struct symfs *symfs, char *root);
/* These give the copy's path below the root, or NULL. That of an image is its own if it can be. */
const char *symfs_add_image(struct symfs *symfs, const struct image *image, struct error *err);
const char *symfs_add_dump(struct symfs *symfs, const struct mapping *mapping, struct error *err);
void symfs_free(struct symfs *symfs);

#endif
