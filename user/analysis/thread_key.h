/* SPDX-License-Identifier: MIT */
/* Identifies a thread of a trace. The same input always gives it the same key. */
#ifndef ANALYSIS_THREAD_KEY_H
#define ANALYSIS_THREAD_KEY_H

#include "decode/event.h"

struct thread_key {
	s32 tid;    /* or NO_TID */
	u32 source; /* tells apart each CPU's idle thread, and threads with no ID */
	u32 birth;  /* as in struct thread, or zero */
};

/* @source is the index of the track that it runs on. */
static inline struct thread_key thread_key_of(const struct runner *runner, u32 source)
{
	if (runner->tid <= 0)
		return (struct thread_key){ runner->tid, source, 0 };
	return (struct thread_key){ runner->tid, 0, runner->thread ? runner->thread->birth : 0 };
}

static inline struct thread_key track_thread_key(const struct track *track)
{
	return thread_key_of(&track->runner, track->index);
}

static inline bool thread_key_equal(struct thread_key a, struct thread_key b)
{
	return !memcmp(&a, &b, sizeof(a));
}

#endif
