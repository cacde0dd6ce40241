/* SPDX-License-Identifier: MIT */
/* An output file that appears whole or not at all. */
#ifndef OUTPUT_FILE_H
#define OUTPUT_FILE_H

#include <stdio.h>

#include "base/error.h"

struct output_file {
	FILE *stream;
	const char *path;
	char *temporary; /* NULL if @path is written directly */
};

/* "-" is standard output. */
int output_file_open(struct output_file *file, const char *path, struct error *err);
/* Fails if any write has. */
int output_file_close(struct output_file *file, struct error *err);
/* Closes it, and leaves any earlier file of its name as it was. */
void output_file_abandon(struct output_file *file);

/* A whole file at once. */
int output_file_write(const char *path, const void *data, size_t size, struct error *err);

#endif
