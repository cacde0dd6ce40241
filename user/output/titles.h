/* SPDX-License-Identifier: MIT */
/* A function as it is shown where its image is not: one with no name is called after that. */
#ifndef OUTPUT_TITLES_H
#define OUTPUT_TITLES_H

#include "analysis/profile/functions.h"
#include "analysis/stacks/stack_functions.h"

/* Both are to be freed. */
char *function_title(const struct function *flat, const char *image_path);
/* After calls_finish(). */
char *stack_function_title(const struct stack_function *function);

#endif
