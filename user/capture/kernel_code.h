/* SPDX-License-Identifier: MIT */
/* The code of the running kernel and its modules, as it has been patched, from /proc/kcore. */
#ifndef CAPTURE_KERNEL_CODE_H
#define CAPTURE_KERNEL_CODE_H

#include "capture/timeline.h"

/* Stores an image of each, with its symbols, and maps them from the beginning. */
int kernel_code_store(struct timeline *timeline, struct error *err);

#endif
