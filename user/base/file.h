/* SPDX-License-Identifier: MIT */
/* Helpers for paths, directories, files and descriptors. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <limits.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/error.h"
#include "base/vec.h"

/*
 * Formats a path, which lasts until the end of the enclosing block. One that is too long is cut to
 * a length that every system call still refuses.
 */
#define path_of(...) path_format((char[PATH_MAX + 1]){ 0 }, __VA_ARGS__)
#define path_of_fd(fd) path_of("/proc/self/fd/%d", fd)
__printf(2, 3) char *path_format(char path[PATH_MAX + 1], const char *format, ...);

/* Returns the paths under @directory that match the glob @pattern, in natural order. */
string_list directory_find(const char *directory, const char *pattern);
/* Returns the lines of @file, without their newlines, and closes it. @file may be NULL. */
string_list file_lines(FILE *file);

/* Closes @fd, unless it is -1. */
static inline void fd_close(int fd)
{
	if (fd >= 0)
		close(fd);
}
DEFINE_FREE(fd, int, fd_close(*it))

/* Makes @epoll report when @fd is readable. @flags are added to EPOLLIN. */
static inline int epoll_add(int epoll, int fd, u32 flags)
{
	return epoll_ctl(epoll, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ .events = EPOLLIN | flags });
}

/* These are safe when an input supplies the path, which may name a device or a FIFO. */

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
