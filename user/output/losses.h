/* SPDX-License-Identifier: MIT */
/* Writes a trace's gaps, grouped by reason. */
#ifndef OUTPUT_LOSSES_H
#define OUTPUT_LOSSES_H

#include <stdio.h>

#include "analysis/losses.h"

void losses_write_text(FILE *out, const struct losses *losses);
/* Returns an array. Only in builds with HAVE_JANSSON. */
struct json_t *losses_to_json(const struct losses *losses);

#endif
