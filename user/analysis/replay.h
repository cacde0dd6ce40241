/* SPDX-License-Identifier: MIT */
/* An input's events in order, for whatever follows a trace step by step. */
#ifndef ANALYSIS_REPLAY_H
#define ANALYSIS_REPLAY_H

#include "analysis/losses.h"
#include "decode/decode.h"

/*
 * Adds the gaps to @losses, and passes every event to @take until that gives false. It is inline
 * so that @take can be.
 */
static inline int replay(struct input *input, const struct decode_options *options,
			 struct losses *losses,
			 bool (*take)(void *context, const struct event *event), void *context,
			 struct error *err)
{
	struct decoder *decoder = decoder_open(input, options);
	const struct event *event;
	int ret;

	while ((ret = decoder_next(decoder, &event, err)) > 0) {
		if (unlikely(event->kind == EVENT_GAP))
			losses_add(losses, event->gap);
		if (!take(context, event))
			break;
	}
	decoder_close(decoder);
	return min(ret, 0);
}

#endif
