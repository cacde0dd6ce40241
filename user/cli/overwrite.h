/* SPDX-License-Identifier: MIT */
/* Keeps -o from replacing a file that the same command line reads, by whatever name. */
#ifndef CLI_OVERWRITE_H
#define CLI_OVERWRITE_H

#include "base/error.h"

/* @path may be NULL. */
int overwrite_check(const char *output, const char *path, struct error *err);
/* For an INPUT, which may be standard input, or a directory whose files are all part of it. */
int overwrite_check_input(const char *output, const char *input, struct error *err);

#endif
