/* SPDX-License-Identifier: MIT */
/* The code of the running kernel and its modules, as it has been patched, from /proc/kcore. */
#ifndef CAPTURE_IMAGES_KERNEL_CODE_H
#define CAPTURE_IMAGES_KERNEL_CODE_H

#include "capture/timeline.h"

/*
 * Linux patches its scheduler a second after the last perf event on a task is closed, which may
 * have been an earlier capture's. Returns a descriptor that prevents that while it is open, or -1.
 */
int kernel_code_hold(void);
/* Stores an image of each, with its symbols, and maps them from the beginning. */
int kernel_code_store(struct timeline *timeline, struct error *err);

#endif
