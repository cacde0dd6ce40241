/* SPDX-License-Identifier: MIT */
/* The branch records in a sample: Arm's BRBE, Intel's and AMD's LBR, and PowerPC's BHRB. */
#ifndef PERF_BRANCH_STACK_H
#define PERF_BRANCH_STACK_H

#include "perf/branch_record.h"
#include "perf/sample.h"

/* Whether the event's branch records are the calls that have not returned. */
static inline bool perf_branches_are_calls(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
	       attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
}

/* Whether the event leaves out some kinds of branch. */
bool perf_branches_are_filtered(const struct perf_event_attr *attr);
/* Whether an arm_spe event samples some branches more than others. */
bool spe_branches_are_filtered(const struct perf_event_attr *attr, u64 config3);
/* The sample's branches, newest first. Returns how many. */
size_t perf_sample_branches(const struct perf_sample *sample,
			    struct branch_record branches[PERF_BRANCHES_MAX]);
/* Like perf_sample_callers(), for an event whose branch records are calls. */
size_t perf_branch_callers(const struct perf_sample *sample, bool in_kernel,
			   u64 callers[PERF_CALLERS_MAX]);

#endif
