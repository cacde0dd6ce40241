/* SPDX-License-Identifier: MIT */
/* Searches trace for the points where new programs start. */
#ifndef DECODE_EXEC_H
#define DECODE_EXEC_H

#include "input/exec.h"

/* Locates as many of the search's execs as it can. Only ETMv4 and ETE trace is searched. */
void exec_search_run(struct exec_search *search);

#endif
