/* SPDX-License-Identifier: MIT */
/* The two ways to decode an input: to ordered events, or to execution counts. */
#ifndef DECODE_DECODE_H
#define DECODE_DECODE_H

#include "decode/event.h"
#include "decode/flow/cache.h"

#define DECODE_THREADS_MAX 256

struct piece;

/*
 * These do not change what is decoded, with one exception: if a corrupt stream is split, the second
 * decoder does not know about the corruption. Zero selects the default for each.
 */
struct decode_options {
	unsigned int threads;
	bool plain; /* turn off the fast paths */
	/*
	 * Allows EVENT_RUN, which is faster than single ranges. Sources then take turns only where
	 * a thread or a coroutine can move between them.
	 */
	bool runs;
	bool runs_untimed_only; /* but only without timestamps, and with the turns of single ranges
				 */
	bool sideband;		/* send samples and context switches too */
	/* Says which blocks the cycles in an EVENT_PATHS belong to, and not only their sum. */
	bool places_cycles;
	/* Receives execution counts, in no particular order, and from one thread at a time. */
	const struct count_sink *sink;
	size_t cache_bytes; /* for each thread's blocks and memos */
	size_t round_bytes; /* how much input is read between attempts to split a stream */
	/* Called often on the caller's thread, and with zeros at the end. An unknown @total is
	 * zero. */
	void (*progress)(u64 done, u64 total);
	/* Receives each stream's bytes and ends, on the caller's thread. */
	void (*tap)(void *context, const struct piece *piece);
	void *tap_context;
};

/*
 * Merges the events of all sources, by timestamp if there are any and otherwise in input order.
 * Samples and switches are merged by time too, if the timestamps are on the recording's clock. A
 * sink requires runs and an input without uprobes, and has all its counts after decoder_close().
 */
struct decoder *decoder_open(struct input *input, const struct decode_options *options);
/* Returns 1 with an event, 0 at the end, or -1. */
int decoder_next(struct decoder *decoder, const struct event **event, struct error *err);
/* Returns the earliest timestamp at which the sources other than the last event's will continue. */
u64 decoder_waiting_time(const struct decoder *decoder);
void decoder_close(struct decoder *decoder);

/*
 * Sends only execution counts, to the sink. The same block or edge may be sent more than once.
 * Gaps, samples, switches and sums of cycles go to @take, with no track and on the caller's thread.
 * For an input with uprobes use decoder_open(), because only it restores the displaced
 * instructions.
 */
int decode_counts(struct input *input, const struct decode_options *options, event_fn *take,
		  void *context, struct error *err);

#endif
