/* SPDX-License-Identifier: MIT */
/* Options that tune decoding. */
#ifndef DECODE_OPTIONS_H
#define DECODE_OPTIONS_H

#include "base/types.h"

#define DECODE_THREADS_MAX 256

struct piece;

/*
 * These do not change the result, with one exception: if a corrupt stream is split, the second
 * decoder does not know about the corruption. Zero selects the default for each.
 */
struct decode_options {
	unsigned int threads;
	bool plain;	    /* turn off the fast paths */
	bool runs;	    /* allow EVENT_RUN, which is faster than single ranges */
	size_t cache_bytes; /* for each thread's blocks and memos */
	size_t round_bytes; /* how much input is read between attempts to split a stream */
	/* Called periodically on the caller's thread. @total is zero if it is not known. */
	void (*progress)(u64 done, u64 total);
	/* Receives the trace bytes, split by source, on the caller's thread. */
	void (*tap)(void *context, const struct piece *piece);
	void *tap_context;
};

#endif
