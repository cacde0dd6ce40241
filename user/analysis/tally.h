/* SPDX-License-Identifier: MIT */
/* The counts that decode_counts() would give, made from events in order, and with cycles. */
#ifndef ANALYSIS_TALLY_H
#define ANALYSIS_TALLY_H

#include "decode/cache.h"
#include "decode/event.h"

#define TALLY_RECENT 65536

struct tallied {
	const struct code *code;
	u64 pc;
	u32 size, waypoint;
	struct block block; /* a copy: the decoder's last only as long as their events */
	u64 cycles;	    /* reported at its end */
};

struct tally {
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
void tally_free(struct tally *tally);

#endif
