/* SPDX-License-Identifier: MIT */
/* Files that an input names, which may be anything at all. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/error.h"

/* A descriptor for reading, or -1. No read of it waits for a writer. */
int file_open_regular(const char *path, u64 *size, struct error *err);
/* False too if it is no regular file, or cannot be read. @magic has no zero byte. */
bool file_begins_with(const char *path, const char *magic);
/* The text_of_file() of a regular file of at most @limit bytes, in whole MiB. NULL on failure. */
char *file_read_text(const char *path, size_t limit, size_t *length, struct error *err);

#endif
