/* SPDX-License-Identifier: MIT */
/* Computes the same counts as decode_counts(), plus cycles, from events in order. */
#ifndef ANALYSIS_PROFILE_TALLY_H
#define ANALYSIS_PROFILE_TALLY_H

#include "decode/event.h"
#include "decode/flow/cache.h"

#define TALLY_EVENTS                                                                    \
	(BIT(EVENT_RANGE) | BIT(EVENT_RUN) | BIT(EVENT_TARGET) | BIT(EVENT_EXCEPTION) | \
	 BIT(EVENT_STOP) | BIT(EVENT_CYCLES) | BIT(EVENT_GAP))

struct tally *tally_new(const struct count_sink *sink);
/* Takes the TALLY_EVENTS, and EVENT_PATHS if cycles need no place. @context is a struct tally. */
void tally_event(void *context, const struct event *event);
/* Sends the counts so far to the sink, and clears them. It keeps the position in the trace. */
void tally_flush(struct tally *tally);
void tally_free(struct tally *tally);

#endif
