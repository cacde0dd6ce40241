/* SPDX-License-Identifier: MIT */
#ifndef DECODE_OPTIONS_H
#define DECODE_OPTIONS_H

#include "base/types.h"

#define DECODE_THREADS_MAX 256

struct piece;

/*
 * None of these changes the result, but for one thing: a decoder that starts where a damaged stream
 * was split knows nothing of the damage. Zero is the default for each.
 */
struct decode_options {
	unsigned int threads;
	bool plain;	    /* use the plain machine alone */
	bool runs;	    /* events in order may be of many ranges each, which is faster */
	size_t cache_bytes; /* for each thread's blocks and segments */
	size_t round_bytes; /* how much input is read between attempts to split a stream */
	/* Called now and then on the caller's thread. @total is zero if it is not known. */
	void (*progress)(u64 done, u64 total);
	/* Sees the trace itself, dealt out by source, on the caller's thread. */
	void (*tap)(void *context, const struct piece *piece);
	void *tap_context;
};

#endif
