/* SPDX-License-Identifier: MIT */
/*
 * Detects the changes to code that perf does not report: mremap() over it, and writes through
 * ptrace() or /proc/PID/mem. BPF programs on kprobes report them.
 */
#ifndef CAPTURE_SIDEBAND_REWRITES_H
#define CAPTURE_SIDEBAND_REWRITES_H

#include "capture/timeline.h"

/* Only built with HAVE_BPF. Returns NULL without kernel support or the privilege. */
struct rewrites *rewrites_open(void);
/* Reports mremap() only when it returns, for a backend that ends the segment during the call. */
void rewrites_report_late(struct rewrites *rewrites);
/* Passes all reports to @timeline. Returns zero, or a time after which some were lost. */
u64 rewrites_read(struct rewrites *rewrites, struct timeline *timeline);
void rewrites_close(struct rewrites *rewrites);

#endif
