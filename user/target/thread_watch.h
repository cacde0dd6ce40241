/* SPDX-License-Identifier: MIT */
/*
 * Reports each new thread of a command before it runs, so that it can have its own counters. An
 * inherited counter would give only the sum. This uses ptrace, from a separate thread.
 */
#ifndef TARGET_THREAD_WATCH_H
#define TARGET_THREAD_WATCH_H

#include "base/error.h"

enum thread_event {
	THREAD_BEGINS,
	THREAD_EXITS, /* it can still be seen in /proc */
	THREAD_IS_GONE,
};

typedef void thread_event_fn(void *context, s32 tid, enum thread_event event);

/* @pid is a child held before its exec. It gets no THREAD_BEGINS or THREAD_IS_GONE itself. */
struct thread_watch *thread_watch_start(s32 pid, bool children, thread_event_fn *callback,
					void *context, struct error *err);
/* Detaches from the threads that still run. @watch may be NULL. */
void thread_watch_stop(struct thread_watch *watch);

#endif
