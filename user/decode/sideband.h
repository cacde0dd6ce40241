/* SPDX-License-Identifier: MIT */
/* Holds the samples and context switches that have been read, until the trace catches up. */
#ifndef DECODE_SIDEBAND_H
#define DECODE_SIDEBAND_H

#include "decode/event.h"

struct sideband_event {
	struct sideband_event *next;
	u64 time;     /* in nanoseconds, or zero if not known */
	u64 position; /* how much trace came before it in the input */
	size_t size;
	struct event event;
	union {
		struct sample sample;
		struct context_switch context_switch;
		struct wait wait;
	};
	u64 arrays[]; /* the sample's callers and branches */
};

/* A zeroed queue is empty. */
struct sideband_queue {
	struct sideband_event *oldest, *newest;
	struct sideband_event *last_wait; /* waits come before all the others; or NULL */
	struct sideband_event *taken;
	size_t bytes;
};

/* Copies an ITEM_SAMPLE, an ITEM_SWITCH or an ITEM_WAIT. */
void sideband_add(struct sideband_queue *queue, const struct input_item *item, u64 position);
/* Removes the oldest event, which is valid until the next call. Returns NULL if there is none. */
const struct event *sideband_take(struct sideband_queue *queue);

#endif
