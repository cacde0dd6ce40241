/* SPDX-License-Identifier: MIT */
/* Writes the results of `bench`, as text or JSON. */
#ifndef OUTPUT_COUNTERS_BENCH_H
#define OUTPUT_COUNTERS_BENCH_H

#include <stdio.h>

#include "snippet/measure.h"

/* A failed result has no measurements. The text shows only its code, if that was dumped. */
void bench_write_text(FILE *out, const struct bench_result *results, size_t count);
void bench_write_json(FILE *out, const struct bench_result *results, size_t count);

#endif
