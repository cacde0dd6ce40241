/* SPDX-License-Identifier: MIT */
/* Capture files in memory, and what the reader makes of them. */
#ifndef SUPPORT_CAPTURE_FILE_H
#define SUPPORT_CAPTURE_FILE_H

#include "capture/spool.h"
#include "input/input.h"

/* An empty file that has no name. */
int capture_file_new(void);
/* With no @size, the image had no file. */
void capture_file_put_image(struct spool *spool, u32 number, const char *name, const void *data,
			    u32 size);
/* An ETMv4 that traces thread IDs, into the buffer with its CPU's number. */
void capture_file_put_etm(struct spool *spool, int cpu);
/* @fd may be a pipe. */
struct input *capture_file_open(int fd, struct error *err);

/*
 * One line for each item, and a last one for an error. After a chunk's text, if it names a thread,
 * come the names of the images that the thread sees at 0x1000, 0x2000 and 0x3000. The result lasts
 * until the next call.
 */
const char *capture_file_story(int fd);

#endif
