/* SPDX-License-Identifier: MIT */
/* What standard output can show. Where it is not a terminal, the answer is always no. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

bool terminal_has_colour(void);
bool terminal_has_unicode(void);

/* Calls @write with a pipe to the user's pager. False if there is none, or it did not start. */
bool terminal_page(void (*write)(FILE *out, void *context), void *context);

#endif
