/* SPDX-License-Identifier: MIT */
/* An output file that appears whole or not at all, and never in the place of a recording or a
 * program. */
#ifndef OUTPUT_FILE_H
#define OUTPUT_FILE_H

#include <stdio.h>

#include "base/draft.h"

struct output_file {
	FILE *stream;
	char *path;	     /* past any link */
	struct draft *draft; /* in its directory; NULL if @path is written directly */
};

/* "-" is standard output. */
int output_file_open(struct output_file *file, const char *path, struct error *err);
/* Only its owner can read it. It is never a stream, so more files may be added to its draft. */
int output_file_open_private(struct output_file *file, const char *path, struct error *err);
/* Fails if any write has. Otherwise it publishes the draft. */
int output_file_close(struct output_file *file, struct error *err);
/* Closes it, and leaves any earlier file of its name as it was. */
void output_file_abandon(struct output_file *file);

#endif
