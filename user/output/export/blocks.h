/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_EXPORT_BLOCKS_H
#define OUTPUT_EXPORT_BLOCKS_H

#include <stdio.h>

#include "analysis/profile/profile.h"

/* A line for each distinct range of a profile that was made as_traced. */
void blocks_write(FILE *file, const struct profile *profile);

#endif
