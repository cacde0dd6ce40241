/* SPDX-License-Identifier: MIT */
/* Demangles C++ and Rust names with libiberty. */
#ifndef IMAGE_DEMANGLE_H
#define IMAGE_DEMANGLE_H

#include <stdbool.h>

/* Returns a name to free(). NULL if it is not mangled or too long, or without libiberty. */
char *demangle(const char *name, bool parameters);

#endif
