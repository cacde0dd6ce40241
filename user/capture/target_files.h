/* SPDX-License-Identifier: MIT */
/* The program and the libraries that a target has, or will have once it is loaded. */
#ifndef CAPTURE_TARGET_FILES_H
#define CAPTURE_TARGET_FILES_H

#include "capture/target.h"

typedef VEC(char *) path_list;

/* The program comes first. There are none for CPUs. */
path_list target_files(const struct target *target);
void path_list_free(path_list *paths);

#endif
