/* SPDX-License-Identifier: MIT */
/* The three ways to decode an input: to ordered events, to execution counts, or to packets. */
#ifndef DECODE_DECODE_H
#define DECODE_DECODE_H

#include "decode/event.h"
#include "decode/flow/cache.h"
#include "decode/options.h"

/*
 * Merges the events of all sources, by timestamp if there are any and otherwise in input order.
 * Samples and switches are merged by time too, if the timestamps are on the recording's clock.
 */
struct decoder *decoder_open(struct input *input, const struct decode_options *options);
/* Returns 1 with an event, 0 at the end, or -1. */
int decoder_next(struct decoder *decoder, const struct event **event, struct error *err);
void decoder_close(struct decoder *decoder);

/*
 * Sends execution counts to @sink, in no particular order. The same block or edge may be sent more
 * than once. Gaps, samples, switches and sums of cycles go to @take, with no track and on the
 * caller's thread. For an input with uprobes use decoder_open(), because only it restores the
 * displaced instructions.
 */
int decode_counts(struct input *input, const struct decode_options *options,
		  const struct count_sink *sink, event_fn *take, void *context, struct error *err);

struct packet_sink {
	/* Returns false to stop the listing. */
	bool (*packet)(void *context, const struct source *source, u64 offset, const char *text);
	void (*gap)(void *context, const struct gap *gap);
	void *context;
};

int decode_packets(struct input *input, const struct packet_sink *sink, struct error *err);

#endif
