/* SPDX-License-Identifier: MIT */
/* What one call spent. */
#ifndef OUTPUT_REPORT_BREAKDOWN_H
#define OUTPUT_REPORT_BREAKDOWN_H

#include <stdio.h>

#include "analysis/stacks/breakdown.h"

void breakdown_write_text(FILE *out, const struct breakdown *breakdown, enum time_unit unit);
/* An array, or NULL for NULL. Only in builds with HAVE_JANSSON. */
struct json_t *breakdown_to_json(const struct breakdown *breakdown);

#endif
