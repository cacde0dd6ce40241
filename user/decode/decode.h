/* SPDX-License-Identifier: MIT */
/* The three ways to decode an input: in order, as counts, or only as far as its packets. */
#ifndef DECODE_DECODE_H
#define DECODE_DECODE_H

#include "decode/event.h"
#include "decode/flow/cache.h"
#include "decode/options.h"

typedef void gap_fn(void *context, const struct gap *gap);

/* Events of all sources, by timestamp where there are any, and else as they lie in the input. */
struct decoder *decoder_open(struct input *input, const struct decode_options *options);
/* Returns 1 with an event, 0 at the end, or -1. */
int decoder_next(struct decoder *decoder, const struct event **event, struct error *err);
void decoder_close(struct decoder *decoder);

/*
 * Sends counts to @sink, in no order, and the same block or edge perhaps more than once. Gaps go
 * to @on_gap with @gap_context, in order and on the caller's thread. An input with probes needs
 * decoder_open(), which alone restores the instructions that they displaced.
 */
int decode_counts(struct input *input, const struct decode_options *options,
		  const struct count_sink *sink, gap_fn *on_gap, void *gap_context, u64 *cycles,
		  struct error *err);

struct packet_sink {
	/* False stops the listing. */
	bool (*packet)(void *context, const struct source *source, u64 offset, const char *text);
	gap_fn *gap;
	void *context;
};

int decode_packets(struct input *input, const struct packet_sink *sink, struct error *err);

#endif
