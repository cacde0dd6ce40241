/* SPDX-License-Identifier: MIT */
/* The texts in help/, from which the man pages are made too. docs/man/page.awk has their format. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include <stdio.h>

/* Prints the help for @name, which is a command or "tracetool". */
void help_write(FILE *out, const char *name);

#endif
