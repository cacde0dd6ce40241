/* SPDX-License-Identifier: MIT */
/* How often each piece of code ran, exactly, in no order of time. */
#ifndef ANALYSIS_PROFILE_PROFILE_H
#define ANALYSIS_PROFILE_PROFILE_H

#include "analysis/losses.h"
#include "analysis/profile/samples.h"
#include "arch/arch.h"
#include "image/space.h"

struct decode_options;
struct event;
struct input;

/*
 * Consecutive instructions of one mapping, at their run-time addresses. Ranges may overlap. Unless
 * the profile is as_traced, the lowest of twin mappings stands for them all.
 */
struct range_count {
	const struct mapping *mapping;
	u64 start, end;
	enum isa isa;
	u32 cut;	  /* it ends at an exception or with the trace, and not at a waypoint */
	u64 instructions; /* in one run of it */
	u64 executed;
	u64 taken;  /* how often its last instruction was; a branch before that never was */
	u64 cycles; /* reported at its end; only in a profile made in order */
};

/* An indirect branch and one of its targets. */
struct edge_count {
	const struct mapping *from_mapping, *to_mapping; /* @to_mapping is NULL if none is known */
	u64 from, to;
	u64 count;
};

struct profile {
	/*
	 * Set beforehand, for ranges as the trace has them: one may then run on into the next
	 * mapping, and @taken counts every run of a cut one that is marked E.
	 */
	bool as_traced;
	/* Likewise. It is slower, gives ranges their cycles, and shows @observe every event. */
	bool in_order;
	bool no_returns; /* in order, returns need make no edges */
	void (*observe)(void *context, const struct event *event); /* or NULL */
	void *context;

	VEC(struct range_count) ranges; /* sorted by address */
	VEC(struct edge_count) edges;	/* likewise */
	u64 instructions;
	u64 cycles; /* zero unless they were traced */
	struct samples samples;
};

/* Decodes all of @input. The results point into it. */
int profile_build(struct profile *profile, struct losses *losses, struct input *input,
		  const struct decode_options *options, struct error *err);
/* Sorts the lists, and adds equal entries up. */
void profile_merge(struct profile *profile);
/* Sums the ranges from *@next on that have the same addresses and image. False at the end. */
bool profile_next_block(const struct profile *profile, size_t *next, struct range_count *block);
void profile_free(struct profile *profile);

#endif
