/* SPDX-License-Identifier: MIT */
/* Reads files safely when an input supplies the path, which may name a device or a FIFO. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/error.h"

/* Returns a descriptor for reading, or -1. Anything but a regular file is refused. */
int file_open_regular(const char *path, u64 *size, struct error *err);
/* Also false if @path is not a readable regular file. @magic must have no zero byte. */
bool file_begins_with(const char *path, const char *magic);
/* When a regular file was last written, in nanoseconds; zero for anything else. */
u64 file_modified(const char *path);
/* Whether it was written after @time, which is from file_modified(). False if @time is zero. */
bool file_is_newer(const char *path, u64 time);
/* Reads a file as text_of_file() does, or returns NULL. @limit is in bytes, a multiple of MIB. */
char *file_read_text(const char *path, size_t limit, size_t *length, struct error *err);

#endif
