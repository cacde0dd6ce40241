/* SPDX-License-Identifier: MIT */
/*
 * <linux/perf_event.h>, plus the definitions that we need from after Linux 4.18. The running
 * kernel, or the one that wrote a perf.data, may be newer than the build machine's headers.
 *
 * The size of struct perf_event_attr depends on those headers. The kernel accepts any size, but no
 * file format may depend on it.
 */
#ifndef PERF_ABI_H
#define PERF_ABI_H

#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/types.h"

/* Newer headers have these as enumerators, for which the preprocessor cannot test. */
#define PERF_FORMAT_LOST (1U << 4)
#define PERF_RECORD_KSYMBOL 17
#define PERF_RECORD_AUX_OUTPUT_HW_ID 21
#define PERF_RECORD_CALLCHAIN_DEFERRED 22
#define PERF_SAMPLE_BRANCH_HW_INDEX (1U << 17)
#define PERF_SAMPLE_BRANCH_COUNTERS (1U << 19)
#define PERF_SAMPLE_REGS_ABI_SIMD (1U << 2)
#define PERF_CONTEXT_USER_DEFERRED ((u64)-640)

#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif
#ifndef PERF_RECORD_MISC_FORK_EXEC
#define PERF_RECORD_MISC_FORK_EXEC (1 << 13)
#endif
#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14)
#endif
#ifndef PERF_PMU_TYPE_SHIFT
#define PERF_PMU_TYPE_SHIFT 32
#endif
#ifndef PERF_AUX_FLAG_PMU_FORMAT_TYPE_MASK
#define PERF_AUX_FLAG_PMU_FORMAT_TYPE_MASK 0xff00
#endif
#ifndef PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW
#define PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW 0x0100
#endif

/* The attribute's newer one-bit fields, by bit position in the word after read_format. */
enum perf_attr_flag {
	PERF_ATTR_KSYMBOL = 29,
	PERF_ATTR_BUILD_ID = 34,
	PERF_ATTR_INHERIT_THREAD = 35,
};

static inline void perf_attr_set(struct perf_event_attr *attr, enum perf_attr_flag flag)
{
	u8 *flags = (u8 *)attr + offsetof(struct perf_event_attr, read_format) + sizeof(u64);

	flags[flag / 8] |= BIT(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? flag % 8 : 7 - flag % 8);
}

/* Begins the initializer of an event that counts nothing, and only carries other records. */
#define PERF_ATTR_DUMMY \
	.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1

/* Returns a descriptor, or -1 with errno set. It ignores the size in @attr. */
static inline int perf_event_open(struct perf_event_attr attr, s32 tid, int cpu, int leader)
{
	attr.size = sizeof(attr);
	return syscall(SYS_perf_event_open, &attr, tid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

#endif
