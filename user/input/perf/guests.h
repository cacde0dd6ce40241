/* SPDX-License-Identifier: MIT */
/* Looks for virtual machines in a recording's trace, before it is decoded. */
#ifndef INPUT_PERF_GUESTS_H
#define INPUT_PERF_GUESTS_H

#include "input/perf/survey.h"

/* Fills in the units' guests. @from_linux: it says what kernel recorded it, and so is no export. */
int perf_guests_find(struct perf_survey *survey, const struct input *input, bool from_linux,
		     struct error *err);

#endif
