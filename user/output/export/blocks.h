/* SPDX-License-Identifier: MIT */
/* The `blocks` export: a line for each distinct range of instructions. */
#ifndef OUTPUT_EXPORT_BLOCKS_H
#define OUTPUT_EXPORT_BLOCKS_H

#include <stdio.h>

#include "analysis/profile/profile.h"

/* @profile must have been built with as_traced set. */
void blocks_write(FILE *file, const struct profile *profile);

#endif
