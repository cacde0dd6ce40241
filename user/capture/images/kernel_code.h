/* SPDX-License-Identifier: MIT */
/* Stores the code of the running kernel and its modules, as patched, from /proc/kcore. */
#ifndef CAPTURE_IMAGES_KERNEL_CODE_H
#define CAPTURE_IMAGES_KERNEL_CODE_H

#include "capture/timeline.h"

/*
 * Linux patches the scheduler's code a second after the last per-task perf event closes, and that
 * event may be an earlier capture's. Returns a descriptor that prevents this while open, or -1.
 */
int kernel_code_hold(void);
int kernel_code_read(u64 address, u8 *to, size_t size, struct error *err);
/* Stores the kernel and each module as an image with symbols, mapped from time zero. */
int kernel_code_store(struct timeline *timeline, struct error *err);

#endif
