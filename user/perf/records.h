/* SPDX-License-Identifier: MIT */
/*
 * The records that the kernel writes to a ring, and that perf copies to a file.
 * <linux/perf_event.h> describes them only in comments. perf/sample.h parses samples.
 */
#ifndef PERF_RECORDS_H
#define PERF_RECORDS_H

#include "perf/abi.h"

#define PERF_BUILD_ID_SIZE 20

/* What follows the perf_event_header of each record. A name follows some. */
struct perf_mmap {
	s32 pid, tid;
	u64 start, length, offset;
};

struct perf_mmap2 {
	struct perf_mmap mmap;
	union {
		struct {
			u64 device, inode, generation;
		};
		struct {
			u8 build_id_size, reserved[3], build_id[PERF_BUILD_ID_SIZE];
		};
	};
	u32 prot, flags;
};

/* The body of COMM, ITRACE_START and SWITCH_CPU_WIDE. */
struct perf_task {
	s32 pid, tid;
};

struct perf_fork {
	s32 pid, parent_pid, tid, parent_tid;
};

struct perf_lost {
	u64 id, count;
};

/* The body of CALLCHAIN_DEFERRED. The addresses follow it. */
struct perf_deferred_chain {
	u64 cookie, length;
};

struct perf_aux {
	u64 offset, size, flags;
};

#endif
