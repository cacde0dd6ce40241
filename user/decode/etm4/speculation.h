/* SPDX-License-Identifier: MIT */
/*
 * Holds a speculating trace unit's elements back until they are committed. Those that stand for
 * instructions are P0 elements, and commits and cancels count only those.
 */
#ifndef DECODE_ETM4_SPECULATION_H
#define DECODE_ETM4_SPECULATION_H

#include "decode/etm4/packet.h"

struct speculation {
	const struct source *source;
	void (*release)(void *context, const struct packet *packet);
	void *context;

	VEC(struct packet) queue; /* from @oldest on, which is a P0 element; an atom each */
	size_t oldest;
	u64 depth; /* P0 elements in the queue */
};

/* False if more is unresolved than a trace unit can hold, which means that the trace is corrupt. */
bool speculation_add(struct speculation *speculation, const struct packet *packet);
/* The trace begins with @count elements already uncommitted. */
void speculation_add_unseen(struct speculation *speculation, u32 count);
/* Drops what is uncommitted, and says whether there was any. */
bool speculation_discard(struct speculation *speculation);
void speculation_free(struct speculation *speculation);

#endif
