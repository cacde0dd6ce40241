/* SPDX-License-Identifier: MIT */
/* The text of a source file, wherever it is now. */
#ifndef IMAGE_SOURCE_FILE_H
#define IMAGE_SOURCE_FILE_H

#include "image/debug_file.h"
#include "base/table.h"

struct source_file {
	const char *name;     /* safe to print */
	const char *raw_name; /* as DWARF has it */
	char *path;	      /* absolute; NULL if it was not found */
	bool sought, read;
	char *text;
	VEC(u32) starts;    /* of each line in @text, and of its end */
	struct table shown; /* the lines that have been asked for */
};

/* Both look for it on their first call. @search may be NULL, and nothing is then found. */
const char *source_file_path(struct source_file *file, const struct debug_search *search);
/* From 1. NULL if there is no such line. */
const char *source_file_line(struct source_file *file, const struct debug_search *search,
			     u64 number);
void source_file_free(struct source_file *file);

#endif
