/* SPDX-License-Identifier: MIT */
/*
 * A request to find which host threads ran virtual machines. A guest's EL0 trace looks like the
 * host's, so this must be known in advance. The decoder does the search, because it requires
 * parsing packets.
 */
#ifndef INPUT_GUEST_H
#define INPUT_GUEST_H

#include "base/table.h"
#include "input/input.h"

/* Searches one part of a buffer, which may start anywhere except inside a frame. */
struct guest_search {
	const struct source *sources;
	size_t source_count;
	enum framing framing;
	s32 cpu, tid; /* of its ring; or NO_CPU, NO_TID */
	const u8 *data;
	size_t size;

	/* Results, which accumulate over searches. */
	bool ran_at_el2;
	struct table ran_at_el1; /* of thread IDs */
};

#endif
