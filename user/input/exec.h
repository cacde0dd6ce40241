/* SPDX-License-Identifier: MIT */
/*
 * Where in a fragment of trace a process began a new program. A reader needs to know when the
 * two programs have code at the same addresses, and only a stage that parses packets can tell.
 */
#ifndef INPUT_EXEC_H
#define INPUT_EXEC_H

#include "base/vec.h"
#include "input/input.h"

struct exec_mark {
	s32 tid;
	u64 entries[2];	 /* of the program and of its interpreter; zero if not known */
	bool needs_call; /* the old program had the same entry, so its system call must be seen */

	bool found;
	bool at_start; /* the fragment begins at the entry, which may be either program's */
	bool pending;  /* as far as the fragment shows, the new program has yet to start */
	u64 call_end;  /* then, the address after the last system call; or zero */
	u64 offset;    /* in the fragment: of the packet, or of the frame in which it ends */
	struct chunk_lead lead;
};

struct exec_search {
	const struct source *sources; /* of any buffer */
	size_t source_count;
	u32 buffer;
	enum framing framing;
	VEC(struct exec_mark) marks; /* in the order in which they happened */

	bool searched; /* false if its protocol is not one that can be */

	/* Gives the fragment's next bytes and their number: zero at the end or on failure. */
	size_t (*read)(struct exec_search *search, const u8 **data);
};

#endif
