/* SPDX-License-Identifier: MIT */
/* Splits the executed code of a function into basic blocks, called runs. It uses file offsets. */
#ifndef ANALYSIS_PROFILE_RUNS_H
#define ANALYSIS_PROFILE_RUNS_H

#include "analysis/profile/functions.h"

/* Instructions that all ran equally often, of which only the last may be a branch. */
struct run {
	u64 start, last, end;
	u64 count;
	u64 onward; /* how often the next run followed, by falling through or after a call */

	/* The rest describes the last instruction. */
	enum insn_kind kind;
	bool conditional;
	u64 taken;
	u64 target; /* if it is direct and stays in the image; else NO_OFFSET */
	const struct link *links;
	size_t link_count;
};

/* Must start zeroed. The runs are sorted and never overlap. */
struct runs {
	VEC(struct run) list;
};

void runs_find(struct runs *runs, const struct function *function);

#endif
