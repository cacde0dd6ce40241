/* SPDX-License-Identifier: MIT */
/* Writes the output of `doctor`, as text or JSON. */
#ifndef OUTPUT_PLATFORM_DIAGNOSIS_H
#define OUTPUT_PLATFORM_DIAGNOSIS_H

#include <stdio.h>

#include "platform/doctor.h"

void diagnosis_write_text(FILE *out, const struct diagnosis *diagnosis);
/* Only for builds with HAVE_JANSSON. */
void diagnosis_write_json(FILE *out, const struct diagnosis *diagnosis);

#endif
