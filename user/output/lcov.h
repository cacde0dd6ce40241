/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_LCOV_H
#define OUTPUT_LCOV_H

#include <stdio.h>

#include "analysis/coverage.h"

/* A tracefile, as geninfo(1) describes it. genhtml stops at a source file that is not found. */
void lcov_write(FILE *out, const struct coverage *coverage, bool found_only);

#endif
