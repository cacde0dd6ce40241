/* SPDX-License-Identifier: MIT */
/*
 * An image's source lines and inlined frames by file offset, from its own DWARF or a debug file's.
 * They are read on the first look-up. Use them from one thread at a time.
 */
#ifndef IMAGE_LINES_H
#define IMAGE_LINES_H

#include "image/image.h"

/* One instance of a function: its out-of-line copy, or one inlined copy. */
struct source_function {
	const char *symbol; /* its linkage name, or else its plain name */
	const char *file;   /* where it is declared, or NULL */
	u64 number, column; /* of the declaration, or zero */
};

/* These live as long as the image. Equal lines, and equal @file strings, share one pointer. */
struct source_line {
	const char *file;		    /* its path when it was compiled, safe to print */
	const char *function;		    /* demangled; NULL if not known */
	const struct source_function *copy; /* the instance of @function, or NULL */
	const struct source_line *caller;   /* where @function was inlined, or NULL */
	u64 number;			    /* from 1 */
};

/* The innermost line of the instruction at @offset. NULL if it has none. */
const struct source_line *lines_find(const struct image *image, u64 offset);
/* Like lines_find(), but never falls back to the call site of an inlined function. */
const struct source_line *lines_find_own(const struct image *image, u64 offset);

/* The start of a statement. Several statements may start at one instruction. */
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
	u64 offset;			  /* where an inlined copy begins, or NO_ENTRY */
	bool continues;			  /* a part that the compiler split off its caller */
};

/* A zeroed struct is empty. */
struct statements {
	VEC(struct statement) list;	      /* in order */
	VEC(struct function_entry) functions; /* the function itself, and all that is inlined */
	bool complete; /* every statement was marked, which C++ templates do not ensure */
};

/*
 * Optimising GCC marks where each statement begins, even if it moves or removes the instructions.
 * This collects the marks of the function from @start to @end. Returns false if it has none.
 */
bool lines_statements(const struct image *image, u64 start, u64 end, struct statements *statements);
void statements_free(struct statements *statements);

/* Returns a line's text, safe to print and with tabs expanded, or NULL if it is unavailable. */
const char *lines_text(const struct image *image, const struct source_line *line);
/* Returns the absolute path of a line's @file on this machine, or NULL. */
const char *lines_path(const struct image *image, const char *file);

/* Gives generated code a line, from @offset up to the next one. Add them in order. */
void lines_add(struct image *image, u64 offset, const char *file, u64 number);

/* Fails, saying why and what to do, if the image has no lines at all. */
int lines_check(const struct image *image, struct error *err);
/* Returns the DWARF version of the compilation unit that holds @offset, or zero. */
unsigned int lines_dwarf_version(const struct image *image, u64 offset);

void lines_free(struct image_lines *lines);

#endif
