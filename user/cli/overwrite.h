/* SPDX-License-Identifier: MIT */
/* Keeps -o from replacing a file that the same command line reads, by whatever name. */
#ifndef CLI_OVERWRITE_H
#define CLI_OVERWRITE_H

#include "base/error.h"

/* Fails if @output and @path are the same file. @path may be NULL. */
int overwrite_check(const char *output, const char *path, struct error *err);
/* The same check for an INPUT, which may be "-" or a directory that contains @output. */
int overwrite_check_input(const char *output, const char *input, struct error *err);

#endif
