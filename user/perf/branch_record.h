/* SPDX-License-Identifier: MIT */
/* A branch that the hardware recorded with a sample. */
#ifndef PERF_BRANCH_RECORD_H
#define PERF_BRANCH_RECORD_H

#include "base/types.h"

/* The older records of a deeper stack are dropped. Hardware has up to 64. */
#define PERF_BRANCHES_MAX 1024

/* Captures and the library have the same values. */
enum branch_flag {
	BRANCH_PREDICTED = BIT(0), /* with neither this nor the next, the hardware did not say */
	BRANCH_MISPREDICTED = BIT(1),
	BRANCH_NOT_TAKEN = BIT(2),
	BRANCH_EXCEPTION = BIT(3), /* an interrupt, fault, abort or return from one: not a branch */
};

/*
 * An address that is not known is zero: SPE's previous
 * branch is a second record that has only a target.
 */
struct branch_record {
	u64 from, to;
	u32 cycles; /* since the record before it in time, or zero if not known */
	u32 flags;  /* of enum branch_flag */
};

#endif
