/* SPDX-License-Identifier: MIT */
/* The three ways to decode an input: to ordered events, to execution counts, or to packets. */
#ifndef DECODE_DECODE_H
#define DECODE_DECODE_H

#include "decode/event.h"
#include "decode/flow/cache.h"
#include "decode/options.h"

typedef void gap_fn(void *context, const struct gap *gap);

/* Merges the events of all sources, by timestamp if there are any and otherwise in input order. */
struct decoder *decoder_open(struct input *input, const struct decode_options *options);
/* Returns 1 with an event, 0 at the end, or -1. */
int decoder_next(struct decoder *decoder, const struct event **event, struct error *err);
void decoder_close(struct decoder *decoder);

/*
 * Sends execution counts to @sink, in no particular order. The same block or edge may be sent more
 * than once. Gaps go to @on_gap with @gap_context, in order and on the caller's thread. For an
 * input with uprobes use decoder_open(), because only it restores the displaced instructions.
 */
int decode_counts(struct input *input, const struct decode_options *options,
		  const struct count_sink *sink, gap_fn *on_gap, void *gap_context, u64 *cycles,
		  struct error *err);

struct packet_sink {
	/* Returns false to stop the listing. */
	bool (*packet)(void *context, const struct source *source, u64 offset, const char *text);
	gap_fn *gap;
	void *context;
};

int decode_packets(struct input *input, const struct packet_sink *sink, struct error *err);

#endif
