/* SPDX-License-Identifier: MIT */
/* Definitions that watch.bpf.c shares with the tool. */
#ifndef CAPTURE_RECORDER_WATCH_SHARED_H
#define CAPTURE_RECORDER_WATCH_SHARED_H

#include <linux/types.h>

#define WATCH_FUNCTIONS_MAX 8
#define WATCH_HOLDABLE_MAX 128
#define WATCH_CHAIN_MAX 128
#define WATCH_CPUS_MAX 8192

/* A probe's cookie has the function's index in its low byte, and the site's roles above it. */
#define SITE_FUNCTION 0xff
#define SITE_ENTRY 0x100
#define SITE_LEAVES 0x200
#define SITE_MAY_LEAVE 0x400	 /* a jump to code whose exits are not probed */
#define SITE_CONTINUES 0x800	 /* a jump to a probed entry, which is then not a new call */
#define SITE_RETURNED 0x1000	 /* the instruction after a call of the function */
#define SITE_CALLEE_ENTRY 0x2000 /* the first instruction of a tail callee */
#define SITE_KERNEL 0x4000	 /* a kprobe */

enum watch_crashes {
	WATCH_NO_CRASH,
	WATCH_ROOT_CRASH,
	WATCH_ANY_CRASH,
};

struct watch_settings {
	__u32 tool;
	__u32 root; /* zero for every process */
	__u32 crashes;
	__u32 keeps; /* a slow call is reported, and does not end the recording */
	__u64 skip;  /* how many firings are passed over */
	__u64 limits[WATCH_FUNCTIONS_MAX]; /* zero to fire on entry */
	__u8 cpus[WATCH_CPUS_MAX / 8];	   /* a mask of those on which a kprobe may fire */
};

struct watch_state {
	__u64 time_held; /* how long the module has paused the target in a lossless capture */
	__u64 firings;

	/* These are used if slow calls are kept. */
	__u64 slow_calls;
	__u64 floor;	    /* a call that took no longer than this is not reported */
	__u64 slowest_lost; /* the duration of the slowest call that did not fit in the ring */

	__u32 armed;
	__u32 fired;
	__u32 held;	 /* the process that was sent SIGSTOP */
	__u32 releasing; /* the tool has continued it, or is dying */
};

struct watch_hit {
	__u64 time;  /* CLOCK_MONOTONIC, since BPF cannot read the raw clock */
	__u64 entry; /* the address of the watched function */
	__u64 start; /* with @tid, it identifies a timed call */
	__u64 duration;
	__u64 fault_address;
	__u32 pid, tid;
	__s32 signal; /* zero for a function */
	__s32 code;   /* si_code */
	__u32 function;
	__u32 depth;
	__u32 unfinished; /* the call was at a jump, and may have gone on for longer */
	__u32 in_kernel;
	__u64 chain[WATCH_CHAIN_MAX];
};

/* The signals that dump core: QUIT, ILL, TRAP, ABRT, BUS, FPE, SEGV, XCPU, XFSZ and SYS. */
static inline int signal_is_crash(unsigned int signal)
{
	return signal < 32 && 0x830009f8U >> signal & 1;
}

#endif
