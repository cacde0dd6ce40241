/* SPDX-License-Identifier: MIT */
/* Options that tune decoding. */
#ifndef DECODE_OPTIONS_H
#define DECODE_OPTIONS_H

#include "base/types.h"

#define DECODE_THREADS_MAX 256

struct piece;

/*
 * These do not change what is decoded, with one exception: if a corrupt stream is split, the second
 * decoder does not know about the corruption. Zero selects the default for each.
 */
struct decode_options {
	unsigned int threads;
	bool plain;	    /* turn off the fast paths */
	bool runs;	    /* allow EVENT_RUN, which is faster than single ranges */
	bool sideband;	    /* send samples and context switches too */
	size_t cache_bytes; /* for each thread's blocks and memos */
	size_t round_bytes; /* how much input is read between attempts to split a stream */
	/* Called often on the caller's thread, and with zeros at the end. An unknown @total is
	 * zero. */
	void (*progress)(u64 done, u64 total);
	/* Receives each stream's bytes and ends, on the caller's thread. */
	void (*tap)(void *context, const struct piece *piece);
	void *tap_context;
};

#endif
