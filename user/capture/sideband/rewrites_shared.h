/* SPDX-License-Identifier: MIT */
/* Definitions that rewrites.bpf.c shares with the tool. */
#ifndef CAPTURE_SIDEBAND_REWRITES_SHARED_H
#define CAPTURE_SIDEBAND_REWRITES_SHARED_H

#include <linux/types.h>

struct rewrite {
	__u64 time; /* CLOCK_MONOTONIC, since BPF cannot read the raw clock */
	__u64 start, end;
	__s32 pid;	    /* -1 if it is not known */
	__u32 was_unmapped; /* mremap() chose the addresses, so whatever was there is gone */
};

#endif
