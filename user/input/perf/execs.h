/* SPDX-License-Identifier: MIT */
/*
 * Finds where processes exec in a fragment of trace. The reader needs this when the old and new
 * programs have code at the same addresses.
 */
#ifndef INPUT_PERF_EXECS_H
#define INPUT_PERF_EXECS_H

#include "input/perf/survey.h"

struct exec_mark {
	s32 tid;
	u64 entries[2];	 /* of the program and of its interpreter; zero if not known */
	bool needs_call; /* the old program had the same entry, so its system call must be seen */

	bool found;
	bool at_start; /* the fragment begins at the entry, which may be either program's */
	bool pending;  /* as far as the fragment shows, the new program has yet to start */
	u64 call_end;  /* if @pending, the address after the last system call; or zero */
	u64 offset;    /* in the fragment: of the packet, or of the frame in which it ends */
	struct chunk_lead lead;
};

struct exec_search {
	const struct perf_survey *survey;
	struct perf_extent extent;
	u32 buffer;
	enum framing framing;
	VEC(struct exec_mark) marks; /* in the order in which they happened */
};

/* Locates as many of the marks as it can. Returns false unless the trace is ETMv4 or ETE. */
bool exec_search_run(struct exec_search *search);

#endif
