/* SPDX-License-Identifier: MIT */
/* What the BPF programs and the tool share. */
#ifndef CAPTURE_SIDEBAND_REWRITES_SHARED_H
#define CAPTURE_SIDEBAND_REWRITES_SHARED_H

#include <linux/types.h>

struct rewrite {
	__u64 time; /* CLOCK_MONOTONIC, which is all that BPF has */
	__u64 start, end;
	__s64 pid; /* -1 if it is not known */
};

#endif
