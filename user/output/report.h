/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include <stdio.h>

#include "analysis/functions.h"

struct report {
	const struct functions *functions;
	const struct losses *losses;
	const char *backend; /* or NULL */
	u64 cycles;	     /* zero unless they were traced */
};

void report_write_text(FILE *out, const struct report *report);
/* Only in builds with HAVE_JANSSON. */
void report_write_json(FILE *out, const struct report *report);

#endif
