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
	u64 number, column; /* likewise, or zero */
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
/* The same, but the line that inlined it does not stand in for an instruction that has none. */
const struct source_line *lines_find_own(const struct image *image, u64 offset);

/* Where a statement begins. It may share its instruction with others, which it then precedes. */
struct statement {
	u64 offset;
	const char *file;
	u64 number, column;
	bool later_block; /* it has a discriminator, so it is not in its line's first basic block */
};

#define NO_ENTRY UINT64_MAX

struct function_entry {
	const struct source_function *copy;
	const struct source_line *caller; /* NULL unless it is inlined */
	u64 offset;			  /* at which an inlined copy begins, or NO_ENTRY */
	bool continues;			  /* it is a part of its caller that was split off */
};

/* All zeros is none. */
struct statements {
	VEC(struct statement) list;	      /* in order */
	VEC(struct function_entry) functions; /* the function itself, and all that is inlined */
	bool complete; /* every statement had a mark at first, which is not so in C++ templates */
};

/*
 * When GCC optimises, it marks where each statement would have begun, however it moves or removes
 * the instructions. This gives those of the function from @start to @end. False if it has none.
 */
bool lines_statements(const struct image *image, u64 start, u64 end, struct statements *statements);
void statements_free(struct statements *statements);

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
