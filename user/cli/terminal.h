/* SPDX-License-Identifier: MIT */
/* Colour, Unicode and the pager. All are off unless standard output is a terminal. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

bool terminal_has_colour(void);
bool terminal_has_unicode(void);
/* Returns INT_MAX if standard output is not a terminal. */
int terminal_width(void);

/* Calls @write with a pipe to the user's pager. False if there is none, or it did not start. */
bool terminal_page(void (*write)(FILE *out, void *context), void *context);

#endif
