/* SPDX-License-Identifier: MIT */
/*
 * A queue whose items are consumed in batches, in order. If an executor has a thread to spare, that
 * consumes one batch while the next is being filled.
 */
#ifndef BASE_RELAY_H
#define BASE_RELAY_H

#include "base/task.h"

/* It may change the items. */
typedef void relay_fn(void *context, void *items, size_t count);

struct relay {
	u8 *next, *end; /* the room that is left */

	/* Set these, leave the rest zero, and call relay_pass() before the first item. */
	size_t item_size;
	size_t batch; /* every call of @take has this many items, except in relay_flush() */
	relay_fn *take;
	void *context;
	struct executor *const *executor; /* this or its target may be NULL */

	u8 *filling, *passed;
	size_t passed_size; /* zero when @task has finished */
	struct task task;
};

/* Passes on what has been added, and makes room for more. */
void relay_pass(struct relay *relay);
/* Waits until the items that have been passed on are consumed. */
void relay_wait(struct relay *relay);
/* Has all the items consumed. */
void relay_flush(struct relay *relay);
void relay_free(struct relay *relay);

/* Adds an item, whose value follows its @type. */
#define relay_add(relay, type, ...)                             \
	do {                                                    \
		*(type *)(relay)->next = (type){ __VA_ARGS__ }; \
		(relay)->next += sizeof(type);                  \
		if (unlikely((relay)->next == (relay)->end))    \
			relay_pass(relay);                      \
	} while (0)

#endif
