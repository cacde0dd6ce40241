/* SPDX-License-Identifier: MIT */
/*
 * Prevents the losses that perf/shared_sink.h describes. Linux's driver lacks a lock that makes
 * "collect the trace and drop the reference" one step, and keeps a CPU from taking a reference in
 * the middle of it. BPF programs on kprobes supply that lock while a capture runs.
 */
#ifndef CAPTURE_BACKENDS_PERF_SINK_LOCK_H
#define CAPTURE_BACKENDS_PERF_SINK_LOCK_H

#include "base/types.h"

/* These exist only if HAVE_BPF. Returns NULL if the kernel or the privilege does not allow it. */
struct sink_lock *sink_lock_open(void);
/* Whether the lock has covered every start and stop so far, including at least @starts starts. */
bool sink_lock_is_intact(const struct sink_lock *lock, u64 starts);
void sink_lock_close(struct sink_lock *lock);

#endif
