/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Shared by waits.c and its BPF program. */
#ifndef CAPTURE_SIDEBAND_WAITS_SHARED_H
#define CAPTURE_SIDEBAND_WAITS_SHARED_H

#include <linux/types.h>

/* The times are on CLOCK_MONOTONIC, since BPF cannot read the raw clock. */
struct observed_wait {
	__u64 start, woken, end; /* @woken is @start if it was preempted, and zero if not seen */
	__s32 pid, tid;
	__s32 waker_pid, waker_tid; /* zero for an interrupt, or if it was not seen */
	char waker_name[16];
	__u32 by_interrupt, reserved;
};

#endif
