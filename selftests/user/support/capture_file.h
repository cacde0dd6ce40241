/* SPDX-License-Identifier: MIT */
/* Capture files in memory, and what the reader makes of them. */
#ifndef SUPPORT_CAPTURE_FILE_H
#define SUPPORT_CAPTURE_FILE_H

#include "input/input.h"

/* An empty file that has no name. */
int capture_file_new(void);
/* @fd may be a pipe. */
struct input *capture_file_open(int fd, struct error *err);

/*
 * One line for each item, and a last one for an error. After a chunk's text, if it names a thread,
 * come the names of the images that the thread sees at 0x1000, 0x2000 and 0x3000. The result lasts
 * until the next call.
 */
const char *capture_file_story(int fd);

#endif
