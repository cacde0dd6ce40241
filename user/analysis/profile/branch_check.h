/* SPDX-License-Identifier: MIT */
/* Checks a sampled branch, and the range that led to it, against the code. */
#ifndef ANALYSIS_PROFILE_BRANCH_CHECK_H
#define ANALYSIS_PROFILE_BRANCH_CHECK_H

#include "arch/arch.h"
#include "image/space.h"
#include "perf/branch_record.h"

/* A longer range with no taken branch is taken to be impossible. */
#define SAMPLED_RANGE_MAX (64 * KIB)

/* A mapping is NULL if nothing is mapped at its address. */
struct sampled_branch {
	const struct mapping *start_mapping, *from_mapping, *to_mapping;
	u64 start; /* the target of the branch before, or zero if that is not known */
	u64 from, to;
	u32 flags;    /* BRANCH_NOT_TAKEN or BRANCH_EXCEPTION */
	u32 coverage; /* an enum branch_coverage */
};

enum verdict {
	VERDICT_POSSIBLE,
	VERDICT_IMPOSSIBLE,
	VERDICT_NO_CODE,
};

struct code_range {
	u64 start, end, instructions;
};

/* Finds the instruction set at @address. False if its image does not say. */
bool branch_check_isa(const struct mapping *mapping, u64 address, enum isa *isa);
/* Decodes the instruction at @branch->from, and checks that it could have done what was recorded.
 */
enum verdict branch_check(const struct sampled_branch *branch, enum isa isa, struct insn *insn);
/*
 * Checks that the code at @branch->start falls through to @branch->from. It gives that @whole range
 * and its @last_block, both without the instruction at @branch->from.
 */
enum verdict branch_check_range(const struct sampled_branch *branch, enum isa isa,
				struct code_range *whole, struct code_range *last_block);

#endif
