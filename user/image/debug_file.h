/* SPDX-License-Identifier: MIT */
/* The symbols and DWARF that an image lacks, in another file with the same build ID. */
#ifndef IMAGE_DEBUG_FILE_H
#define IMAGE_DEBUG_FILE_H

#include "base/vec.h"
#include "image/image.h"

/* Where to look, before the usual places. All zeros is only those. */
struct debug_search {
	const char *symfs;
	VEC(const char *) debug;   /* files and directories */
	VEC(const char *) sources; /* directories */
	notice_fn *notice;	   /* hears of what is left out, as for being beyond a limit */
};

#define image_notify(image, ...) \
	notify((image)->search ? (image)->search->notice : NULL, __VA_ARGS__)

/* perf's build-ID cache, for free(); or NULL. */
char *perf_cache_directory(void);

enum debug_level {
	DEBUG_NONE,
	DEBUG_SYMBOLS,
	DEBUG_DWARF
};

enum debug_level debug_level(const struct image *image);

/* The file that says most about @image, which may be @image itself. It lasts as long as that. */
const struct image *debug_file_of(const struct image *image);

typedef bool debug_part_fn(const struct image *candidate, const void *wanted);

/*
 * A file with a part of some DWARF, for the caller to free; or NULL. It is looked for as a debug
 * file called @name would be, and by @id unless that is NULL. @fits says whether it is the one.
 */
struct image *debug_file_find_part(const struct debug_search *search, const char *name,
				   const struct build_id *id, debug_part_fn *fits,
				   const void *wanted);

#endif
