/* SPDX-License-Identifier: MIT */
/*
 * A request to find where processes exec in a fragment of trace. A reader needs this when the old
 * and new programs have code at the same addresses. The decoder does the search, because it
 * requires parsing packets.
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
	u64 call_end;  /* if @pending, the address after the last system call; or zero */
	u64 offset;    /* in the fragment: of the packet, or of the frame in which it ends */
	struct chunk_lead lead;
};

struct exec_search {
	const struct source *sources; /* of any buffer */
	size_t source_count;
	u32 buffer;
	enum framing framing;
	VEC(struct exec_mark) marks; /* in the order in which they happened */

	bool searched; /* false if the protocol cannot be searched */

	/*
	 * Reads the fragment's next bytes. Returns their number, or zero at the end or on failure.
	 */
	size_t (*read)(struct exec_search *search, const u8 **data);
};

#endif
