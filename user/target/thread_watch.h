/* SPDX-License-Identifier: MIT */
/*
 * Tells of each thread of a command before it runs, so that it can have counters of its own. An
 * inherited counter gives only the sum. This uses ptrace, from a thread of its own.
 */
#ifndef TARGET_THREAD_WATCH_H
#define TARGET_THREAD_WATCH_H

#include "base/error.h"

enum thread_news {
	THREAD_BEGINS,
	THREAD_EXITS, /* it can still be seen in /proc */
	THREAD_IS_GONE,
};

typedef void thread_news_fn(void *context, s32 tid, enum thread_news news);

/* @pid is a child that is held before its exec. It does not itself begin, nor go. */
struct thread_watch *thread_watch_start(s32 pid, bool children, thread_news_fn *tell, void *context,
					struct error *err);
/* Whatever still runs is let go. @watch may be NULL. */
void thread_watch_stop(struct thread_watch *watch);

#endif
