/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_COUNTERS_BENCH_H
#define OUTPUT_COUNTERS_BENCH_H

#include <stdio.h>

#include "snippet/measure.h"

/* A result that failed has no measurements, and is shown only by its code. */
void bench_write_text(FILE *out, const struct bench_result *results, size_t count);
void bench_write_json(FILE *out, const struct bench_result *results, size_t count);

#endif
