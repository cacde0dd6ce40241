/* SPDX-License-Identifier: MIT */
/* The views of a report that need call stacks, as text. */
#ifndef OUTPUT_REPORT_CALLS_H
#define OUTPUT_REPORT_CALLS_H

#include "output/report/report.h"

void report_write_durations(FILE *out, const struct report *report);
void report_write_tree(FILE *out, const struct report *report);
void report_write_chosen(FILE *out, const struct report *report);

#endif
