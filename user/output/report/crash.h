/* SPDX-License-Identifier: MIT */
/* The part of a report that says why a flight recording was saved. */
#ifndef OUTPUT_REPORT_CRASH_H
#define OUTPUT_REPORT_CRASH_H

#include <stdio.h>

#include "analysis/stacks/crash.h"

/* @slow is the call that fired a duration trigger, or NULL. */
void crash_write_text(FILE *out, const struct crash *crash, const struct breakdown *slow);
/* Only for builds with HAVE_JANSSON. */
struct json_t *crash_to_json(const struct crash *crash, const struct breakdown *slow);

#endif
