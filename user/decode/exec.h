/* SPDX-License-Identifier: MIT */
#ifndef DECODE_EXEC_H
#define DECODE_EXEC_H

#include "input/exec.h"

/* Finds the marks that it can, in ETMv4 and ETE trace. */
void exec_search_run(struct exec_search *search);

#endif
