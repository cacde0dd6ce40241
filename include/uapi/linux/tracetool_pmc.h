/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The performance counters of tracetool.ko. Sessions, the ring, privilege and refusals are as in
 * linux/tracetool.h; a session that has counters cannot trace.
 *
 *	TRACETOOL_CMD_SETUP		as for trace; only samples use the ring
 *	TRACETOOL_CMD_PMC_ALLOCATE	makes a stopped counter whose value is 0. Needs EVENTS;
 *					takes FLAGS, CPU and PERIOD. Replies with ID
 *
 * The others need that ID:
 *
 *	TRACETOOL_CMD_PMC_ATTACH	counts the thread TID too, and those it makes, as FLAGS said
 *	TRACETOOL_CMD_PMC_DETACH	undoes that, for TID. What they counted stays in the value
 *	TRACETOOL_CMD_PMC_START		does nothing to a counter that is running
 *	TRACETOOL_CMD_PMC_STOP		does nothing to a counter that is stopped
 *	TRACETOOL_CMD_PMC_READ		replies with VALUE, TIME_ENABLED, TIME_RUNNING and LOST
 *	TRACETOOL_CMD_PMC_WRITE		sets VALUE, and zeroes the times. It replies as READ would
 *					have, and no event falls between the two
 *	TRACETOOL_CMD_PMC_RELEASE	frees it, as the session's end does
 *
 * A reply has the request's command, and precedes the acknowledgment. Errors of their own:
 *
 *	EBADF		no such counter
 *	EEXIST		the thread is attached already
 *	ESRCH		no such thread, or it is not attached
 *	ENODEV		the CPU is offline
 *	others		from ALLOCATE and ATTACH, as perf_event_open() gives them for the event
 */
#ifndef _UAPI_LINUX_TRACETOOL_PMC_H
#define _UAPI_LINUX_TRACETOOL_PMC_H

#include "tracetool.h"

enum tracetool_pmc_attribute {
	TRACETOOL_PMC_A_UNSPEC,
	TRACETOOL_PMC_A_PAD = TRACETOOL_A_PAD,
	TRACETOOL_PMC_A_SESSION_FD = TRACETOOL_A_SESSION_FD,
	/* u32: the counter. IDs are not reused until they wrap round. */
	TRACETOOL_PMC_A_ID,
	/*
	 * struct tracetool_pmc_event array, of 1 to TRACETOOL_PMC_EVENTS_MAX, whose sum is counted:
	 * for threads, one for each kind of core; for a CPU, one for each box of an uncore unit.
	 */
	TRACETOOL_PMC_A_EVENTS,
	/* u32: TRACETOOL_PMC_F_*. */
	TRACETOOL_PMC_A_FLAGS,
	/* u32: count all that happens on this CPU. Without it, the counter is for threads. */
	TRACETOOL_PMC_A_CPU,
	/* u64: write a sample after every so many events, from 1 to 2^63 - 1. */
	TRACETOOL_PMC_A_PERIOD,
	/* u32 */
	TRACETOOL_PMC_A_TID,
	/* u64: the count, modulo 2^64, however wide the hardware's counter is. */
	TRACETOOL_PMC_A_VALUE,
	/*
	 * u64: the time for which the counter was enabled, summed over its threads, and the time
	 * for which it was on the hardware. Events in the difference were not counted.
	 */
	TRACETOOL_PMC_A_TIME_ENABLED,
	TRACETOOL_PMC_A_TIME_RUNNING,
	/* u64: the total number of its samples that were dropped. */
	TRACETOOL_PMC_A_LOST,

	__TRACETOOL_PMC_A_COUNT
};

/* Also count the threads that an attached thread creates, recursively. */
#define TRACETOOL_PMC_F_THREADS (1U << 0)
/* Also count the threads and processes that it creates. */
#define TRACETOOL_PMC_F_DESCENDANTS (1U << 1)
/* The counter is made running, and counts an attached thread from its next exec. */
#define TRACETOOL_PMC_F_ON_EXEC (1U << 2)
/* PERIOD is in samples per second, and the kernel adjusts the real period to match. */
#define TRACETOOL_PMC_F_FREQUENCY (1U << 3)

#define TRACETOOL_PMC_EVENTS_MAX 128

#define TRACETOOL_PMC_EXCLUDE_USER (1U << 0)
#define TRACETOOL_PMC_EXCLUDE_KERNEL (1U << 1)
#define TRACETOOL_PMC_EXCLUDE_HV (1U << 2)

/* The fields of struct perf_event_attr that say what to count. */
struct tracetool_pmc_event {
	__u32 type;
	__u32 exclude; /* TRACETOOL_PMC_EXCLUDE_* */
	__u64 config;
	__u64 config1;
	__u64 config2;
};

/* The sample's address is in the kernel. */
#define TRACETOOL_SAMPLE_KERNEL (1U << 0)
/* The sample rate was too high, so the kernel pauses the counter until its next tick. */
#define TRACETOOL_SAMPLE_THROTTLED (1U << 1)

/*
 * TRACETOOL_RECORD_SAMPLE. It is in the ring as soon as it is taken, in the order of time, but a
 * sleeping poll() wakes only when a quarter of the ring has been written.
 */
struct tracetool_sample {
	struct tracetool_record header;
	__u64 time;
	__u64 address;
	__u64 period; /* the number of events that the sample represents */
	__u64 lost;   /* samples of any counter that were dropped since the one before */
	__u32 id;     /* of the counter */
	__u32 cpu;
	__u32 pid;
	__u32 tid;
};

#endif /* _UAPI_LINUX_TRACETOOL_PMC_H */
