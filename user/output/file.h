/* SPDX-License-Identifier: MIT */
/* An output file that appears complete or not at all. It never replaces a recording or program. */
#ifndef OUTPUT_FILE_H
#define OUTPUT_FILE_H

#include <stdio.h>

#include "base/draft.h"

struct output_file {
	FILE *stream;
	char *path;	     /* with any symbolic link resolved */
	struct draft *draft; /* NULL if @path is written directly */
};

/* "-" is standard output. */
int output_file_open(struct output_file *file, const char *path, struct error *err);
/* Opens a file that only its owner can read. Refuses streams, so it always has a draft. */
int output_file_open_private(struct output_file *file, const char *path, struct error *err);
/* Fails if any write failed. Otherwise moves the file into place. */
int output_file_close(struct output_file *file, struct error *err);
/* Discards the output, and leaves any earlier file of the same name unchanged. */
void output_file_abandon(struct output_file *file);

#endif
