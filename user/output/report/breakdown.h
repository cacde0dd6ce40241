/* SPDX-License-Identifier: MIT */
/* Writes where one call spent its time, as a tree of its callees. */
#ifndef OUTPUT_REPORT_BREAKDOWN_H
#define OUTPUT_REPORT_BREAKDOWN_H

#include <stdio.h>

#include "analysis/stacks/breakdown.h"

void breakdown_write_text(FILE *out, const struct breakdown *breakdown, enum time_unit unit);
/* Returns an array, or NULL if @breakdown is NULL. Only in builds with HAVE_JANSSON. */
struct json_t *breakdown_to_json(const struct breakdown *breakdown);

#endif
