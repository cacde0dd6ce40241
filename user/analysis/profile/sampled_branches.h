/* SPDX-License-Identifier: MIT */
/* Turns the branch records of samples into a profile's ranges and edges. */
#ifndef ANALYSIS_PROFILE_SAMPLED_BRANCHES_H
#define ANALYSIS_PROFILE_SAMPLED_BRANCHES_H

#include "analysis/pass.h"
#include "arch/arch.h"

struct profile;

/* What the hardware said of the times that a branch was taken. */
struct branch_outcomes {
	u64 predicted, mispredicted;
	u64 cycles, timed; /* the sum for the ranges that led to it, and how many gave one */
};

static inline void branch_outcomes_add(struct branch_outcomes *sum, struct branch_outcomes more)
{
	sum->predicted += more.predicted;
	sum->mispredicted += more.mispredicted;
	sum->cycles += more.cycles;
	sum->timed += more.timed;
}

/* All zero unless the profile's ranges and edges come from samples. */
struct branch_summary {
	u64 records;
	u64 ranges;	/* that were checked and counted */
	u64 impossible; /* records whose branch or range the code contradicts */
	u64 no_code;	/* records that could not be checked */
	bool stacks;	/* some are from branch stacks, and not from SPE */
	bool filtered;	/* some records are of only some kinds of branch */
	bool previous;	/* some of SPE's have the previous branch's target */
	bool rangeless; /* it is a sum, and one part has only SPE's records without that */
	bool predictions, cycles; /* some stacks have these */
};

void branch_summary_add(struct branch_summary *sum, const struct branch_summary *more);
/* One sentence, with no full stop. */
struct error branch_summary_text(const struct branch_summary *summary);

/* Must start zeroed. */
struct sampled_branches {
	bool wanted; /* set beforehand */
	struct branch_summary summary;

	struct losses *losses;
	struct table pending; /* records that are yet to be checked, with their counts */
	bool isa_known;
	enum isa isa; /* of the machine, for code whose image does not say */
	struct mapping outside;
};

void sampled_branches_attach(struct profile *profile, struct pass *pass);
void sampled_branches_finish(struct profile *profile);

#endif
