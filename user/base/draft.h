/* SPDX-License-Identifier: MIT */
/*
 * Creates the output files that the user names, so that they appear complete or not at all.
 *
 * The files are written in a hidden directory (the draft), and moved into place when all are
 * complete. Only one draft exists at a time. No other thread may handle signals while it changes.
 */
#ifndef BASE_DRAFT_H
#define BASE_DRAFT_H

#include <sys/types.h>

#include "base/error.h"

/* The mode for files that reveal everything a program did, such as a capture. */
#define MODE_PRIVATE 0600

/* Whether @path must be written directly, like a device, a FIFO or /dev/stdout. */
bool path_is_stream(const char *path);
/* Opens such a path for writing. Returns the descriptor, or -1 with errno. */
int stream_open(const char *path);

/*
 * Starts a draft for the files whose paths begin with @path. If @path is a symbolic link, the link
 * stays and its target is written. Returns NULL, with errno, on failure.
 */
struct draft *draft_begin(const char *path);
/* Returns the draft's path, with any symbolic link resolved. */
const char *draft_path(const struct draft *draft);
/*
 * Creates the file whose path is the draft's path plus @ending, and any private directories above
 * it. @ending must have no "." or ".." component. Returns the descriptor, or -1 with errno.
 */
int draft_create(struct draft *draft, const char *ending, mode_t mode);
/* Creates a private file that holds @data. */
int draft_write(struct draft *draft, const char *ending, const void *data, size_t size,
		struct error *err);
/* Makes draft_publish() fail instead of replacing an existing file. */
void draft_spare_files(struct draft *draft);
/* Moves the files into place, replacing any of the same names. Links are not followed. */
int draft_publish(struct draft *draft, struct error *err);
/* Frees @draft but leaves its files in the hidden directory. Returns the first path, to free(). */
char *draft_keep(struct draft *draft);
/* Removes whatever was not published, and frees @draft, which may be NULL. */
void draft_end(struct draft *draft);
/* Removes the current draft's files when the process is about to die. Async-signal-safe. */
void draft_discard(void);

#endif
