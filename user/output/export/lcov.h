/* SPDX-License-Identifier: MIT */
/* Writes coverage as an lcov tracefile, which geninfo(1) describes. */
#ifndef OUTPUT_EXPORT_LCOV_H
#define OUTPUT_EXPORT_LCOV_H

#include <stdio.h>

#include "analysis/source/coverage.h"

/* @found_only omits the source files that were not found, because genhtml stops at them. */
void lcov_write(FILE *out, const struct coverage *coverage, bool found_only);

#endif
