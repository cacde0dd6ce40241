/* SPDX-License-Identifier: MIT */
/* Finds the separate debug file that has an image's symbols and DWARF. */
#ifndef IMAGE_DEBUG_FILE_H
#define IMAGE_DEBUG_FILE_H

#include "base/vec.h"
#include "image/debug_usage.h"
#include "image/image.h"

/* Paths to search before the standard ones. A zeroed struct searches only the standard ones. */
struct debug_search {
	const char *symfs;
	VEC(const char *) debug;       /* files and directories */
	VEC(struct debug_usage) usage; /* of the first of @debug, which the user is told about */
	VEC(const char *) sources;     /* directories */
	u64 recorded;		       /* from file_modified() of the input; or zero */
	notice_fn *notice;	       /* told about anything that is skipped */
};

#define image_notify(image, ...) \
	notify((image)->search ? (image)->search->notice : NULL, __VA_ARGS__)

/* Returns the directory of perf's build-ID cache, to free(); or NULL. */
char *perf_cache_directory(void);

enum debug_level {
	DEBUG_NONE,
	DEBUG_SYMBOLS,
	DEBUG_DWARF
};

enum debug_level debug_level(const struct image *image);

/* Returns the file with the most debug information for @image, which owns it or is that file. */
const struct image *debug_file_of(const struct image *image);

/* Says what the user can do about functions of @image that have no names. */
struct error debug_file_advice(const struct image *image);

typedef bool debug_part_fn(const struct image *candidate, const void *wanted);

/*
 * Finds a .dwp or supplementary DWARF file for which @fits is true. It searches as for a debug file
 * called @name, and by @id unless that is NULL. Returns an image to free, or NULL.
 */
struct image *debug_file_find_part(const struct debug_search *search, const char *name,
				   const struct build_id *id, debug_part_fn *fits,
				   const void *wanted);

#endif
