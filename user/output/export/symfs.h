/* SPDX-License-Identifier: MIT */
/* Copies of images under one directory, where perf's --symfs finds them. */
#ifndef OUTPUT_EXPORT_SYMFS_H
#define OUTPUT_EXPORT_SYMFS_H

#include "base/draft.h"
#include "base/table.h"
#include "image/space.h"

#define SYMFS_SUFFIX ".symfs" /* appended to the draft's path */

struct symfs {
	struct draft *draft;
	struct table copies;
	size_t generated; /* the number of generated paths */
};

void symfs_init(struct symfs *symfs, struct draft *draft);
/* These return the copy's path below the root, or NULL. An image keeps its path if possible. */
const char *symfs_add_image(struct symfs *symfs, const struct image *image, struct error *err);
const char *symfs_add_dump(struct symfs *symfs, const struct mapping *mapping, struct error *err);
void symfs_free(struct symfs *symfs);

#endif
