/* SPDX-License-Identifier: MIT */
/*
 * The changes of code that perf has no record for: memory that mremap() moves over it, and writes
 * through ptrace() or /proc/PID/mem. BPF programs on two kprobes report them.
 */
#ifndef CAPTURE_SIDEBAND_REWRITES_H
#define CAPTURE_SIDEBAND_REWRITES_H

#include "capture/timeline.h"

/* These exist only if HAVE_BPF. NULL if the kernel or the privilege does not allow it. */
struct rewrites *rewrites_open(void);
/* Hands over all so far. Returns zero, or a time after which some were lost. */
u64 rewrites_read(struct rewrites *rewrites, struct timeline *timeline);
void rewrites_close(struct rewrites *rewrites);

#endif
