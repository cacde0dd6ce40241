/* SPDX-License-Identifier: MIT */
/* The loop that decodes an input and passes its events, in order, to an analysis. */
#ifndef ANALYSIS_REPLAY_H
#define ANALYSIS_REPLAY_H

#include "analysis/losses.h"
#include "decode/decode.h"

/*
 * Passes every event to @take until it returns false, and adds the gaps to @losses. This is inline
 * so that @take can be inlined too.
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
