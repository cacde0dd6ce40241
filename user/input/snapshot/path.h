/* SPDX-License-Identifier: MIT */
/* Finds a snapshot's files, whose names may have been written on Windows. */
#ifndef INPUT_SNAPSHOT_PATH_H
#define INPUT_SNAPSHOT_PATH_H

#include "base/memory.h"

/* The path of @name, which may have backslashes or another letter case. It need not exist. */
__allocator char *snapshot_path(const char *directory, const char *name);
bool snapshot_has(const char *directory, const char *name);

#endif
