/* SPDX-License-Identifier: MIT */
/* The program that measures a snippet, as text for the assembler and the linker. */
#ifndef SNIPPET_PROGRAM_H
#define SNIPPET_PROGRAM_H

#include "snippet/plan.h"

/* The file name to which the harness's own lines are attributed. */
#define HARNESS_FILE "<harness>"

void program_write_source(FILE *out, const struct plan *plan);
void program_write_script(FILE *out, const struct plan *plan);

#endif
