/* SPDX-License-Identifier: MIT */
#ifndef IMAGE_DEMANGLE_H
#define IMAGE_DEMANGLE_H

#include <stdbool.h>

/*
 * A C++ or Rust name as it was written, to be freed. NULL for any other, for one that would be
 * beyond the limit, or without libiberty.
 */
char *demangle(const char *name, bool parameters);

#endif
