/* SPDX-License-Identifier: MIT */
/* What an optimiser wants to know of one binary, at its link addresses. */
#ifndef ANALYSIS_PROFILE_FEEDBACK_H
#define ANALYSIS_PROFILE_FEEDBACK_H

#include "analysis/profile/functions.h"

#define OUTSIDE UINT64_MAX

/* Instructions that all ran @count times. */
struct stretch {
	u64 first, last, next;
	u64 count;
	u64 onward; /* how often @next, in the same function, came next */
};

/* A taken branch. One end may be OUTSIDE the binary. */
struct transfer {
	u64 from, to;
	u64 count;
	enum insn_kind kind;
};

/* All zeros to begin with. Both lists are in the order of addresses. */
struct feedback {
	const struct binary *binary;
	VEC(struct stretch) stretches;
	VEC(struct transfer) transfers;
};

/* @binary is one of those of @functions. */
void feedback_build(struct feedback *feedback, const struct functions *functions,
		    const struct binary *binary);
void feedback_free(struct feedback *feedback);

#endif
