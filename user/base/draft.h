/* SPDX-License-Identifier: MIT */
/*
 * Every file that the user names for output is made here, or opened here if it is a stream.
 *
 * An output's files are written in a hidden directory, and moved to their places when all are
 * whole. There is one draft at a time, and no other thread may take signals while it changes.
 */
#ifndef BASE_DRAFT_H
#define BASE_DRAFT_H

#include <sys/types.h>

#include "base/error.h"

/* For a record of all that a program did, as for a capture. */
#define MODE_PRIVATE 0600

/* Whether @path must be written as it is, like a device, a FIFO or /dev/stdout. */
bool path_is_stream(const char *path);
/* Gives its descriptor, or -1 with errno. */
int stream_open(const char *path);

/*
 * For the files whose paths begin with @path. If that is a link it stays, and the draft is for what
 * it leads to. NULL, with errno, on failure.
 */
struct draft *draft_begin(const char *path);
/* Past any link. */
const char *draft_path(const struct draft *draft);
/*
 * A new file, and private directories on the way to it. @ending follows the draft's path, and
 * has no part that is "." or "..". Gives its descriptor, or -1 with errno.
 */
int draft_create(struct draft *draft, const char *ending, mode_t mode);
/* A whole private file at once. */
int draft_write(struct draft *draft, const char *ending, const void *data, size_t size,
		struct error *err);
/* Makes a file that has the name of one of the draft's an error. */
void draft_spare_files(struct draft *draft);
/* Replaces the files that have the same names, leaves all others, and follows no link. */
int draft_publish(struct draft *draft, struct error *err);
/* Ends it, but leaves its files where they are. Gives the first one's path, for free(). */
char *draft_keep(struct draft *draft);
/* Removes what was not published. It takes NULL too. */
void draft_end(struct draft *draft);
/* The same for a process that is about to die. A signal's handler may call it. */
void draft_discard(void);

#endif
