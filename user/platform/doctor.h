/* SPDX-License-Identifier: MIT */
/* Finds out whether capture works on this machine, and what to do if it does not. */
#ifndef PLATFORM_DOCTOR_H
#define PLATFORM_DOCTOR_H

#include "base/vec.h"

enum check_verdict {
	VERDICT_OK,
	VERDICT_WARN, /* capture works, but not as well as it could */
	VERDICT_FAIL,
};

struct check {
	const char *name;
	enum check_verdict verdict;
	char *finding; /* safe to print, like @remedy */
	char *remedy;  /* NULL if all is well */
};

struct diagnosis {
	const char *backend; /* the one that capture would use; NULL if capture would fail */
	VEC(struct check) checks;
};

/* This briefly claims the trace hardware, if it can. */
void doctor_examine(struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
