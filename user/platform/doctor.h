/* SPDX-License-Identifier: MIT */
/* Finds out whether capture works on this machine, and what to do if it does not. */
#ifndef PLATFORM_DOCTOR_H
#define PLATFORM_DOCTOR_H

#include "base/vec.h"

enum verdict {
	VERDICT_OK,
	VERDICT_WARN, /* capture works, but not as well as it could */
	VERDICT_FAIL,
};

struct check {
	const char *name;
	enum verdict verdict;
	char *finding; /* safe to print, as the remedy is */
	char *remedy;  /* NULL if all is well */
};

struct diagnosis {
	const char *backend; /* that capture would use; NULL if it would fail */
	VEC(struct check) checks;
};

/* For a moment it takes the trace hardware, if it can. */
void doctor_examine(struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
