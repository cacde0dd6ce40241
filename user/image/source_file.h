/* SPDX-License-Identifier: MIT */
/* Finds a source file on this machine, and reads its lines. */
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
	VEC(u32) starts;    /* the offset of each line in @text, then of the end */
	struct table shown; /* the lines that have been asked for */
};

/* These search for the file on the first call. If @search is NULL, nothing is found. */
const char *source_file_path(struct source_file *file, const struct debug_search *search);
/* Lines are numbered from 1. Returns NULL if there is no such line. */
const char *source_file_line(struct source_file *file, const struct debug_search *search,
			     u64 number);
void source_file_free(struct source_file *file);

#endif
