/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_DIAGNOSIS_H
#define OUTPUT_DIAGNOSIS_H

#include <stdio.h>

#include "capture/doctor.h"

void diagnosis_write_text(FILE *out, const struct diagnosis *diagnosis);
/* Only for builds with HAVE_JANSSON. */
void diagnosis_write_json(FILE *out, const struct diagnosis *diagnosis);

#endif
