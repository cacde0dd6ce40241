/* SPDX-License-Identifier: MIT */
/* An analysis's own note on each path. The paths stay valid for as long as their notes are kept. */
#ifndef ANALYSIS_PATH_NOTES_H
#define ANALYSIS_PATH_NOTES_H

#include "decode/flow/cache.h"

struct noted_paths {
	const struct paths *paths;
	void *notes;
};

/* Set the first three members, and zero the rest. */
struct path_notes {
	size_t size; /* of one note */
	/* Optional. It gets the notes on paths that will not be seen again. */
	void (*release)(void *context, const struct paths *paths, void *notes);
	void *context;
	VEC(struct noted_paths) tables;
};

/* Returns the notes on @paths, by number. They begin as zeros. */
void *path_notes_of(struct path_notes *notes, const struct paths *paths);
/* Releases all the notes, and leaves @notes usable. */
void path_notes_release(struct path_notes *notes);
/* The same, without the callback. */
void path_notes_free(struct path_notes *notes);

#endif
