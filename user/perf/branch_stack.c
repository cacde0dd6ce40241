// SPDX-License-Identifier: MIT
#include "perf/branch_stack.h"

/* The third word of a struct perf_branch_entry, whose newer fields old headers lack. */
#define INFO_MISPREDICTED BIT(0)
#define INFO_PREDICTED BIT(1)
#define INFO_ABORT BIT(3)
#define INFO_CYCLES(info) ((info) >> 4 & 0xffff)
#define INFO_TYPE(info) ((info) >> 20 & 0xf)
#define INFO_SPECULATION(info) ((info) >> 24 & 3)
#define INFO_NOT_TAKEN BIT(33) /* only from `perf inject` */

/* A system call and its return; an exception return, IRQ and SError; and the faults. */
#define EXCEPTION_TYPES (BIT(7) | BIT(8) | BIT(11) | BIT(12) | BIT(13) | BIT(15))
#define SPECULATION_WRONG_PATH 1

#define SPE_EVENT_RETIRED BIT(1)
#define SPE_MIN_LATENCY 0xffff

/* `perf inject` names no kind, and writes them all. */
bool perf_branches_are_filtered(const struct perf_event_attr *attr)
{
	const u64 kinds = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
			  PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_ABORT_TX |
			  PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_IND_JUMP |
			  PERF_SAMPLE_BRANCH_CALL;

	return attr->branch_sample_type & kinds &&
	       !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_ANY);
}

/*
 * The words are SPE's event filter, its least latency and its inverted event filter. Filtering by
 * the kind of operation keeps every branch or none, and only retired branches count anyway.
 */
bool spe_branches_are_filtered(const struct perf_event_attr *attr, u64 config3)
{
	return attr->config1 & ~SPE_EVENT_RETIRED || attr->config2 & SPE_MIN_LATENCY || config3;
}

static u64 word_of(const struct perf_sample *sample, size_t entry, unsigned int word)
{
	return load_le64(sample->branches + entry * sizeof(struct perf_branch_entry) +
			 word * sizeof(u64));
}

static u32 flags_of(u64 info)
{
	return (info & INFO_MISPREDICTED ? BRANCH_MISPREDICTED :
		info & INFO_PREDICTED	 ? BRANCH_PREDICTED :
					   0) |
	       (info & INFO_NOT_TAKEN ? BRANCH_NOT_TAKEN : 0) |
	       (info & INFO_ABORT || BIT(INFO_TYPE(info)) & EXCEPTION_TYPES ? BRANCH_EXCEPTION : 0);
}

/* AMD also records branches that never retired. A stack that is not full may end with zeros. */
size_t perf_sample_branches(const struct perf_sample *sample,
			    struct branch_record branches[PERF_BRANCHES_MAX])
{
	size_t count = 0;

	for (size_t i = 0; i < sample->branch_count && count < PERF_BRANCHES_MAX; i++) {
		u64 info = word_of(sample, i, 2);

		if (INFO_SPECULATION(info) != SPECULATION_WRONG_PATH)
			branches[count++] =
				(struct branch_record){ word_of(sample, i, 0),
							word_of(sample, i, 1), INFO_CYCLES(info),
							flags_of(info) };
	}
	while (count && !branches[count - 1].from && !branches[count - 1].to)
		count--;
	return count;
}

/* The chain gives the kernel's frames and where user space stopped. The records give the rest. */
size_t perf_branch_callers(const struct perf_sample *sample, bool in_kernel,
			   u64 callers[PERF_CALLERS_MAX])
{
	size_t user = perf_sample_user_marker(sample), count;
	struct perf_sample inner = *sample;

	inner.chain_length = min(user + 2, sample->chain_length);
	count = perf_sample_callers(&inner, callers);
	if (in_kernel && user == sample->chain_length)
		return count;
	for (size_t i = 0; i < sample->branch_count && count < PERF_CALLERS_MAX; i++) {
		u64 call = word_of(sample, i, 0);

		/* Any address after the call's first byte serves as its return address. */
		if (call && !(call & BIT(63)))
			callers[count++] = call + 1;
	}
	return count;
}
