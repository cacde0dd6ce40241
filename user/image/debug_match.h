/* SPDX-License-Identifier: MIT */
/* Decides whether a file holds the debug information of an image. */
#ifndef IMAGE_DEBUG_MATCH_H
#define IMAGE_DEBUG_MATCH_H

#include <limits.h>

#include "image/image.h"

/* What an image says about its debug file. */
struct debug_identity {
	const struct image *image;
	struct build_id id;
	char link[NAME_MAX + 1]; /* the name in .gnu_debuglink, safe to print; or empty */
	u32 crc;		 /* of the file of that name */
};

struct debug_identity debug_identity_of(const struct image *image);

enum debug_match {
	MATCH_NONE,
	MATCH_LAYOUT, /* its sections lie where the image's do, and nothing else can be compared */
	MATCH_SURE,
};

/*
 * Sections are compared only if the user has @given the file. For MATCH_NONE, @why is a sentence
 * without its subject, which is @file.
 */
enum debug_match debug_match(const struct debug_identity *wanted, const struct image *file,
			     bool given, struct error *why);

#endif
