/* SPDX-License-Identifier: MIT */
/* Looks for virtual machines in a recording's trace, before it is decoded. */
#ifndef INPUT_PERF_GUESTS_H
#define INPUT_PERF_GUESTS_H

#include "input/perf/survey.h"

/* Fills in survey->units.guests. @from_linux means that the file names the kernel that wrote it. */
int perf_guests_find(struct perf_survey *survey, bool from_linux, struct error *err);

#endif
