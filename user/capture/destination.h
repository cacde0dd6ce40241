/* SPDX-License-Identifier: MIT */
/* Where a capture goes. A file is a draft until the capture has really begun. */
#ifndef CAPTURE_DESTINATION_H
#define CAPTURE_DESTINATION_H

#include "base/draft.h"

/* All zeros to begin with. */
struct destination {
	int fd;
	char *name;	     /* the file's path, or a description */
	struct draft *draft; /* until it is committed */
};

/* @path is "-" for standard output. */
int destination_open(struct destination *destination, const char *path, struct error *err);
/* Gives the file its name, and moves an earlier one aside. If it cannot, both files stay. */
void destination_commit(struct destination *destination, notice_fn *notice);
/* Describes a write that failed with @error. */
int destination_fail(const struct destination *destination, int error, struct error *err);
/* Removes a file that was never committed. Returns zero, or the errno of a late write error. */
int destination_close(struct destination *destination);
void destination_free(struct destination *destination);

#endif
