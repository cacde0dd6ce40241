/* SPDX-License-Identifier: MIT */
/*
 * The records that the kernel writes to a ring, and that perf copies to a file.
 * <linux/perf_event.h> describes them only in comments. perf/sample.h parses samples.
 */
#ifndef PERF_RECORDS_H
#define PERF_RECORDS_H

#include "image/jit_function.h"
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

#define PERF_KSYMBOL_BPF 1
#define PERF_KSYMBOL_UNREGISTER 1

/* The body of KSYMBOL, for code that the kernel has generated. Its name follows. */
struct perf_ksymbol {
	u64 address;
	u32 size;
	u16 type, flags;
};

/* Returns false unless the record adds a function. @name may be NULL. */
static inline bool perf_ksymbol_function(const struct perf_ksymbol *symbol, const char *name,
					 struct jit_function *function)
{
	*function = (struct jit_function){
		.start = symbol->address,
		.size = symbol->size,
		.pid = -1,
		.name = name,
		.image = symbol->type == PERF_KSYMBOL_BPF ? BPF_IMAGE_NAME : "[kernel]",
	};
	return name && !(symbol->flags & PERF_KSYMBOL_UNREGISTER) &&
	       jit_extent_is_valid(symbol->address, symbol->size);
}

struct perf_aux {
	u64 offset, size, flags;
};

#endif
