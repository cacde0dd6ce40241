/* SPDX-License-Identifier: MIT */
/* The flow graph of what ran in a function. Places are file offsets. */
#ifndef ANALYSIS_PROFILE_RUNS_H
#define ANALYSIS_PROFILE_RUNS_H

#include "analysis/profile/functions.h"

/* Instructions that all ran equally often, of which only the last may be a branch. */
struct run {
	u64 start, last, end;
	u64 count;
	u64 onward; /* how often the next run came next: by falling through, or after a call */

	/* Of the last instruction. */
	enum insn_kind kind;
	bool conditional;
	u64 taken;
	u64 target; /* if it is direct and stays in the image; else NO_OFFSET */
	const struct link *links;
	size_t link_count;
};

/* All zeros is none. They are in order, and never overlap. */
struct runs {
	VEC(struct run) list;
};

void runs_find(struct runs *runs, const struct function *function);

#endif
