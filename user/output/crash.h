/* SPDX-License-Identifier: MIT */
/* The part of a report that says why a flight recording was saved. */
#ifndef OUTPUT_CRASH_H
#define OUTPUT_CRASH_H

#include <stdio.h>

#include "analysis/crash.h"

void crash_write_text(FILE *out, const struct crash *crash);
/* Only for builds with HAVE_JANSSON. */
struct json_t *crash_to_json(const struct crash *crash);

#endif
