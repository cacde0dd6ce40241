/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_EXPORT_LCOV_H
#define OUTPUT_EXPORT_LCOV_H

#include <stdio.h>

#include "analysis/source/coverage.h"

/* A tracefile, as geninfo(1) describes it. genhtml stops at a source file that is not found. */
void lcov_write(FILE *out, const struct coverage *coverage, bool found_only);

#endif
