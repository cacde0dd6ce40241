/* SPDX-License-Identifier: MIT */
/* What a recording has beside its trace: performance counter samples and context switches. */
#ifndef INPUT_SIDEBAND_H
#define INPUT_SIDEBAND_H

#include "base/vec.h"
#include "image/machine.h"
#include "perf/branch_record.h"
#include "protocol/operation.h"

#define SAMPLED_EVENTS_MAX 4096
#define SAMPLED_NAME_MAX 256
#define SAMPLE_CALLERS_MAX 1024
#define SAMPLE_BRANCHES_MAX PERF_BRANCHES_MAX

#define CHAINS_ADVICE "record with -g, and with an event other than SPE"

/* Which of a thread's branches a sample has. */
enum branch_coverage {
	BRANCHES_ONE,	   /* the sampled instruction, as from SPE */
	BRANCHES_TAKEN,	   /* the last that were taken */
	BRANCHES_FILTERED, /* only those of some kinds, such as calls */
};

struct sample {
	u32 event;	   /* an index into the input's events */
	s32 cpu, pid, tid; /* NO_CPU or NO_TID if not known */
	bool kernel;
	bool chain_cut; /* its outermost callers are, or may be, missing */
	u64 time, address;
	u64 period;	    /* the events that it stands for */
	const u64 *callers; /* return addresses, innermost first */
	size_t caller_count;
	const struct branch_record *branches; /* newest first */
	size_t branch_count;
	enum branch_coverage branch_coverage;
	u64 link; /* AArch64's link register in user space, with a chain; or zero */
	const struct operation *operation; /* NULL unless the hardware describes it, as SPE does */
	u64 epoch; /* the machine's at its time, if the reader has gone past that; or zero */
	struct thread_view view; /* its thread and code at the time; input_next() fills this in */
};

/* A thread started or stopped running on a CPU. */
struct context_switch {
	u64 time;	   /* in nanoseconds, or zero if not known */
	s32 cpu, pid, tid; /* NO_CPU or NO_TID if not known */
	bool out;
};

/* A thread slept from @start until @woken, and then waited for a CPU until @end. */
struct wait {
	u64 start, woken, end; /* in nanoseconds */
	s32 tid;
	s32 waker_pid, waker_tid; /* or NO_TID */
	char waker_name[16];	  /* safe to print */
	bool by_interrupt;
	bool lost; /* it only says that some waits were not recorded */
};

typedef VEC(char *) sampled_names; /* safe to print */

/* @name need not be terminated. Returns false if there are too many. */
bool sampled_names_add(sampled_names *names, const char *name, size_t length);

/* Copies @sample, its callers and its branches into one allocation of sample_size() bytes. */
struct sample *sample_copy(const struct sample *sample);
/* The same, into that many bytes at @copy. */
struct sample *sample_copy_to(struct sample *copy, const struct sample *sample);

static inline size_t sample_size(const struct sample *sample)
{
	return sizeof(*sample) + (sample->operation ? sizeof(*sample->operation) : 0) +
	       sample->caller_count * sizeof(*sample->callers) +
	       sample->branch_count * sizeof(*sample->branches);
}

#endif
