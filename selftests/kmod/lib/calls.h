/* SPDX-License-Identifier: GPL-2.0 */
/* Who called the markers, as libopencsd finds it in a stream's trace. */
#ifndef KMOD_CALLS_H
#define KMOD_CALLS_H

#include "stream.h"
#include "target.h"

#define CALLS_THREADS_MAX 128

struct marker_calls {
	uint64_t count;
	uint64_t first_time, last_time; /* at which their segments ended */
};

struct thread_calls {
	pid_t tid;
	struct marker_calls markers[MARKER_COUNT];
};

struct calls {
	struct thread_calls threads[CALLS_THREADS_MAX]; /* all that the trace names */
	unsigned int thread_count;
	uint64_t totals[MARKER_COUNT];
	uint64_t timestamps;
	uint64_t cycle_counts;
	uint64_t kernel_entries;
};

void calls_decode(struct calls *calls, const struct stream *stream);
/* NULL if the trace has nothing of that thread. */
const struct thread_calls *calls_of(const struct calls *calls, pid_t tid);
/* Traces @target to its exit through the smallest ring, and decodes that. */
void calls_capture(struct calls *calls, struct stream *stream, struct target target,
		   uint32_t flags);
/* Releases @target, which the session traces already, reads to its exit, and decodes that. */
void calls_collect(struct calls *calls, struct stream *stream, struct client *client,
		   struct target target);
/* How many threads called @marker exactly @count times. */
unsigned int calls_threads_with(const struct calls *calls, enum marker marker, uint64_t count);
/* Whether a short capture is exact. */
bool capture_works(void);

#endif
