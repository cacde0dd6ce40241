/* SPDX-License-Identifier: MIT */
/* The output of a capture. A file has a temporary name until the capture has started. */
#ifndef CAPTURE_DESTINATION_H
#define CAPTURE_DESTINATION_H

#include "base/draft.h"

/* Initialize it to zero. */
struct destination {
	int fd;
	char *name;	     /* the file's path, or a description */
	struct draft *draft; /* the temporary file; NULL once committed, or for a stream */
};

/* @path is "-" for standard output. */
int destination_open(struct destination *destination, const char *path, struct error *err);
/*
 * Gives the file its final name, and renames an existing file to NAME.old. If that fails, it keeps
 * both files and tells the user.
 */
void destination_commit(struct destination *destination, notice_fn *notice);
/* Renames an existing file at @path to NAME.old, and tells the user. */
int destination_move_aside(const char *path, notice_fn *notice, struct error *err);
/* Describes a write that failed with @error. */
int destination_fail(const struct destination *destination, int error, struct error *err);
/* Removes a file that was never committed. Returns zero, or the errno of a late write error. */
int destination_close(struct destination *destination);
void destination_free(struct destination *destination);

#endif
