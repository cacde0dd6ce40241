/* SPDX-License-Identifier: MIT */
/* The counts that decode_counts() would give, made from events in order, and with cycles. */
#ifndef ANALYSIS_PROFILE_TALLY_H
#define ANALYSIS_PROFILE_TALLY_H

#include "decode/event.h"
#include "decode/flow/cache.h"

#define TALLY_RECENT 65536

/* One cache line. It copies a block, since the decoder's last only as long as their events. */
struct tallied {
	const struct code *code;
	u64 pc;
	u32 size : 24, last_size : 7, waypoint : 1;
	u32 instructions;
	/* By atom. After an indirect branch it is only a guess: where that led last time. */
	struct tallied *next[2];
	u64 count[2];
	u64 cycles; /* reported at its end */
};

struct tally {
	bool no_returns; /* they make no edges */
	struct table codes;
	struct table blocks; /* of struct tallied */
	struct table edges;  /* of struct edge */
	u64 cycles;
	VEC(struct tally_track) tracks;
	struct tallied *recent[TALLY_RECENT];
	struct edge *recent_edges[TALLY_RECENT];
};

struct tally *tally_new(void);
void tally_event(struct tally *tally, const struct event *event);
struct block tallied_block(const struct tallied *tallied);
/* Forgets all counts, and goes on from the same place in the trace. */
void tally_restart(struct tally *tally);
void tally_free(struct tally *tally);

#endif
