/* SPDX-License-Identifier: MIT */
/* What each function cost with its callees, who called it, and how long it took. */
#ifndef ANALYSIS_STACKS_CALLS_H
#define ANALYSIS_STACKS_CALLS_H

#include "analysis/profile/functions.h"
#include "analysis/stacks/call_tree.h"
#include "analysis/stacks/holds.h"

enum time_unit {
	UNIT_INSTRUCTIONS, /* that the thread has run */
	UNIT_NANOSECONDS,
	UNIT_TICKS, /* of a timestamp counter whose rate is not known */
};

typedef VEC(const struct arc *) arcs_t;

struct arc_slice {
	const struct arc *const *at;
	size_t count;
};

/* A cost is in instructions. From samples it is in events, and a node's calls are its samples. */
struct calls {
	struct routines routines;
	struct call_tree tree;
	enum time_unit unit;
	bool by_site; /* set beforehand, to tell one caller's calls apart by where they are */
	bool sampled;
	struct holds holds; /* which times leave out */

	/* After calls_finish(). */
	const struct functions *functions;
	VEC(struct routine *) list; /* one for each function, in their order */
	arcs_t by_caller, by_callee;
};

void calls_init(struct calls *calls);
void calls_free(struct calls *calls);

/* Takes the call chains of samples in place of a trace's stacks. */
void calls_add_samples(struct calls *calls, const struct samples *samples);
/* Adds to @functions any that were seen only as callers. */
void calls_finish(struct calls *calls, struct functions *functions);

/* Dearest first. */
struct arc_slice calls_from(const struct calls *calls, const struct routine *caller);
struct arc_slice calls_to(const struct calls *calls, const struct routine *callee);

static inline size_t routine_index(const struct calls *calls, const struct routine *routine)
{
	return routine->function - calls->functions->list.at;
}

static inline u64 routine_self(const struct calls *calls, const struct routine *routine)
{
	return calls->sampled ? routine->function->samples.period : routine->function->instructions;
}

/* Whether it has calls with no duration, any of which may have been longer than the greatest. */
static inline bool routine_has_untimed_calls(const struct routine *routine)
{
	return routine->entered_unseen || routine->function->calls > routine->durations.count;
}

/* As scripts see it. */
const char *time_unit_name(enum time_unit unit);

#endif
