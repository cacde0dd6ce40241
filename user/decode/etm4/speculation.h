/* SPDX-License-Identifier: MIT */
/*
 * Queues the elements of a trace unit that speculates, until they are committed. Elements that
 * represent instructions are called P0 elements. Commits and cancels count only those.
 */
#ifndef DECODE_ETM4_SPECULATION_H
#define DECODE_ETM4_SPECULATION_H

#include "protocol/etm4/packet.h"

struct speculation {
	const struct source *source;
	void (*release)(void *context, const struct packet *packet);
	void *context;

	/* One atom for each entry. The live entries start at @oldest, which is a P0 element. */
	VEC(struct packet) queue;
	size_t oldest;
	u64 depth; /* P0 elements in the queue */
};

/* Returns false if too many elements are unresolved, which means that the trace is corrupt. */
bool speculation_add(struct speculation *speculation, const struct packet *packet);
/* Adds placeholders for @count elements that were already uncommitted when the trace began. */
void speculation_add_unseen(struct speculation *speculation, u32 count);
/* Drops the uncommitted elements. Returns true if there were any. */
bool speculation_discard(struct speculation *speculation);
void speculation_free(struct speculation *speculation);

#endif
