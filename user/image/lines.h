/* SPDX-License-Identifier: MIT */
/*
 * An image's source lines and inlined frames, by file offset, from its own DWARF or that of a
 * separate file. As with symbols, the first look-up reads them, and they are for one thread.
 */
#ifndef IMAGE_LINES_H
#define IMAGE_LINES_H

#include "image/image.h"

/* One copy of a function: where it was compiled on its own, or one place where it was inlined. */
struct source_function {
	const char *symbol; /* its name, mangled if it has such a one */
	const char *file;   /* where it is declared, or NULL */
	u64 number;
};

/* These last as long as the image. Equal ones are the same object, and so are equal @files. */
struct source_line {
	const char *file;		    /* its path when it was compiled, safe to print */
	const char *function;		    /* that it is in, as written; NULL if not known */
	const struct source_function *copy; /* of that; likewise */
	const struct source_line *caller;   /* where @function was inlined, or NULL */
	u64 number;			    /* from 1 */
};

/* The innermost line of the instruction at @offset. NULL if it has none. */
const struct source_line *lines_find(const struct image *image, u64 offset);

/* The text of a line, safe to print and with its tabs expanded. NULL if it is not to be had. */
const char *lines_text(const struct image *image, const struct source_line *line);
/* The absolute path at which a line's @file is on this machine, or NULL. */
const char *lines_path(const struct image *image, const char *file);

/* Fails, saying why and what to do, if the image has no lines at all. */
int lines_check(const struct image *image, struct error *err);
/* Of the compilation unit that holds @offset, or zero. */
unsigned int lines_dwarf_version(const struct image *image, u64 offset);

void lines_free(struct lines *lines);

#endif
