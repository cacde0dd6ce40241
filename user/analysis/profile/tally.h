/* SPDX-License-Identifier: MIT */
/* Computes the same counts as decode_counts(), plus cycles, from events in order. */
#ifndef ANALYSIS_PROFILE_TALLY_H
#define ANALYSIS_PROFILE_TALLY_H

#include "decode/event.h"
#include "decode/flow/cache.h"

#define TALLY_RECENT 65536

/* A copy of a block, in one cache line. The decoder's blocks are valid only during their event. */
struct tallied {
	const struct code *code;
	u64 pc;
	u32 size : 24, last_size : 7, waypoint : 1;
	u32 instructions;
	/* Successors, by atom. After an indirect branch this is a guess: its last target. */
	struct tallied *next[2];
	u64 count[2];
	u64 cycles; /* reported at its end */
};

struct tally {
	bool no_returns; /* record no edges for returns */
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
/* Clears all counts, but keeps the position in the trace. */
void tally_restart(struct tally *tally);
void tally_free(struct tally *tally);

#endif
