/* SPDX-License-Identifier: MIT */
/*
 * Which threads of a host ran virtual machines. Their trace at EL0 looks like the host's own, so it
 * must be known beforehand, and only a stage that parses packets can tell.
 */
#ifndef INPUT_GUEST_H
#define INPUT_GUEST_H

#include "base/table.h"
#include "input/input.h"

/* Of one piece of a buffer, which may begin anywhere but inside a frame. */
struct guest_search {
	const struct source *sources;
	size_t source_count;
	enum framing framing;
	s32 cpu, tid; /* of its ring; or NO_CPU, NO_TID */
	const u8 *data;
	size_t size;

	/* These are added to. */
	bool ran_at_el2;
	struct table ran_at_el1; /* of thread IDs */
};

#endif
