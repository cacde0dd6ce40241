/* SPDX-License-Identifier: MIT */
/*
 * The block and branch counts of one binary, by link address, for feedback-directed optimisation.
 */
#ifndef ANALYSIS_PROFILE_FEEDBACK_H
#define ANALYSIS_PROFILE_FEEDBACK_H

#include "analysis/profile/functions.h"

#define OUTSIDE UINT64_MAX

/* Instructions that all ran @count times. */
struct feedback_range {
	u64 first, last, next;
	u64 count;
	u64 onward; /* how often execution continued at @next, in the same function */
};

/* A taken branch. One end may be OUTSIDE the binary. */
struct feedback_branch {
	u64 from, to;
	u64 count;
	enum insn_kind kind;
	u64 mispredicted; /* zero from a trace, which does not say */
};

/* Must start zeroed. Both lists are sorted by address. */
struct feedback {
	const struct binary *binary;
	bool sampled;
	VEC(struct feedback_range) ranges;
	VEC(struct feedback_branch) branches;
};

/* @binary must be one of @functions->binaries. */
void feedback_build(struct feedback *feedback, const struct functions *functions,
		    const struct binary *binary);
void feedback_free(struct feedback *feedback);

#endif
