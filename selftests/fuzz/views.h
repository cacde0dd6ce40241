/* SPDX-License-Identifier: MIT */
/* What the commands do with an input, with the output thrown away. */
#ifndef FUZZ_VIEWS_H
#define FUZZ_VIEWS_H

#include "output/listing/listing.h"

enum view_kind {
	VIEW_TEXT, /* report and annotate */
	VIEW_JSON,
	VIEW_BRANCHES,
	VIEW_PACKETS,
	VIEW_RANGES,
	VIEW_BLOCKS,
	VIEW_INSTRUCTIONS,
	VIEW_COUNT
};

struct view {
	u8 kind;	      /* modulo VIEW_COUNT */
	const char *function; /* to annotate, or NULL for all */
	struct selection selection;
	struct listing_options listed;
};

/* One thread, so that a run can be repeated, and a cache that is quick to clear. */
#define SMALL_DECODER ((struct decode_options){ .threads = 1, .cache_bytes = 3 * KIB })

void view_input(struct view *view, struct input *input, const struct decode_options *options);
void view_path(struct view *view, const char *path, struct input_options *options);
void view_elf(const struct view *view, const struct image *image);

#endif
