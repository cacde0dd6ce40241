/* SPDX-License-Identifier: MIT */
/* Execution counts for ranges of instructions and for branches: exact, or from branch records. */
#ifndef ANALYSIS_PROFILE_PROFILE_H
#define ANALYSIS_PROFILE_PROFILE_H

#include "analysis/profile/sampled_branches.h"
#include "analysis/profile/samples.h"

/*
 * Consecutive instructions of one mapping, at their run-time addresses. Ranges may overlap. Unless
 * the profile is as_traced, mappings of the same part of an image are merged into the lowest one.
 */
struct range_count {
	const struct mapping *mapping;
	u64 start, end;
	enum isa isa;
	u32 cut;	  /* it ends at an exception or with the trace, and not at a waypoint */
	u64 instructions; /* the number of instructions in the range */
	u64 executed;
	u64 taken;  /* how often its last instruction was taken; no earlier one was */
	u64 cycles; /* reported at its end; only in a profile made in order */
};

/* An indirect branch and one of its targets. From samples, direct branches have edges too. */
struct edge_count {
	const struct mapping *from_mapping, *to_mapping; /* @to_mapping is NULL if none is known */
	u64 from, to;
	u64 count;
	/* Only from samples. */
	enum insn_kind kind;
	struct branch_outcomes outcomes;
};

struct profile {
	/*
	 * Set beforehand to keep ranges as the trace gives them. A range may then extend into the
	 * next mapping, and @taken also counts the executions of a cut range that are marked E.
	 * There are no edges.
	 */
	bool as_traced;
	/* Set beforehand to give ranges their cycles. It needs decoding in order, which is slower.
	 */
	bool places_cycles;

	VEC(struct range_count) ranges; /* sorted by address */
	VEC(struct edge_count) edges;	/* likewise */
	VEC(struct code_site) entries;	/* of unnamed functions whose calls the edges may lack */
	u64 instructions;		/* that were traced */
	u64 cycles;			/* zero unless they were traced */
	struct samples samples;
	struct sampled_branches branches;

	/* The rest is for profile.c. */
	struct count_sink sink;
	struct tally *tally;
	struct table groups;
	bool any_grouped; /* some group has more than one mapping */
	size_t merged;	  /* the lists' total length after the last merge */
};

void profile_attach(struct profile *profile, struct pass *pass);
/* Call this after the pass. The results point into its input. */
int profile_finish(struct profile *profile, struct losses *losses, struct error *err);
/* Does both, around a pass that has no other analysis. */
int profile_build(struct profile *profile, struct losses *losses, struct input *input,
		  const struct decode_options *options, struct error *err);
/* For counts that do not come from the trace. A range must be within its mapping. */
void profile_add_range(struct profile *profile, struct range_count range);
void profile_add_edge(struct profile *profile, struct edge_count edge);
/* Sorts the lists, and adds equal entries up. */
void profile_merge(struct profile *profile);
/* Sums the ranges from *@next on that have the same addresses and image. False at the end. */
bool profile_next_block(const struct profile *profile, size_t *next, struct range_count *block);
void profile_free(struct profile *profile);

#endif
