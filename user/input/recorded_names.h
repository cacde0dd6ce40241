/* SPDX-License-Identifier: MIT */
/* The functions that a recording itself names, by the path of their file. */
#ifndef INPUT_RECORDED_NAMES_H
#define INPUT_RECORDED_NAMES_H

#include "base/table.h"
#include "image/image.h"

struct recorded_function {
	u64 address, size;
	char *name;
};

/* The function at @address is at @offset in the file, or in a module's memory. */
struct recorded_file {
	u64 address, offset;
	bool offset_unknown; /* the caller of recorded_names_give() supplies it */
	bool bytecode;	     /* an interpreter reads it, so it is mapped as data */
	VEC(struct recorded_function) functions;
};

struct recorded_names {
	struct table files;
	u64 allowance; /* how many more bytes images may be given */
	notice_fn *notice;
};

void recorded_names_init(struct recorded_names *names, notice_fn *notice);
void recorded_names_free(struct recorded_names *names);
void recorded_file_free(struct recorded_file *file);

/* Takes the contents of @file, and leaves it empty. */
void recorded_names_add(struct recorded_names *names, const char *path, struct recorded_file *file);
/* Returns NULL unless @path has functions. */
const struct recorded_file *recorded_names_find(const struct recorded_names *names,
						const char *path);
/* Adds the functions of @path, if it has any, to @image. */
void recorded_names_give(struct recorded_names *names, const char *path, struct image *image,
			 u64 default_offset);

#endif
