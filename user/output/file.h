/* SPDX-License-Identifier: MIT */
/* An output file that appears whole or not at all, and never in the place of a recording. */
#ifndef OUTPUT_FILE_H
#define OUTPUT_FILE_H

#include <stdio.h>

#include "output/draft.h"

struct output_file {
	FILE *stream;
	char *path;	     /* past any link */
	struct draft *draft; /* in its directory; NULL if @path is written directly */
};

/* "-" is standard output. */
int output_file_open(struct output_file *file, const char *path, struct error *err);
/*
 * For a perf.data: it is private, and always has a draft. It replaces another only if that has
 * something beside it whose name ends in @companion, which shows that we wrote it.
 */
int output_file_open_perf(struct output_file *file, const char *path, const char *companion,
			  struct error *err);
/* Fails if any write has. Otherwise it publishes the draft. */
int output_file_close(struct output_file *file, struct error *err);
/* Closes it, and leaves any earlier file of its name as it was. */
void output_file_abandon(struct output_file *file);

#endif
