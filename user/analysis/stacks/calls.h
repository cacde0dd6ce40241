/* SPDX-License-Identifier: MIT */
/* What each function cost with its callees, who called it, and how long it took. */
#ifndef ANALYSIS_STACKS_CALLS_H
#define ANALYSIS_STACKS_CALLS_H

#include "analysis/profile/functions.h"
#include "analysis/stacks/call_tree.h"
#include "analysis/stacks/holds.h"

enum time_unit {
	UNIT_INSTRUCTIONS, /* counted for each thread */
	UNIT_NANOSECONDS,
	UNIT_TICKS, /* of a timestamp counter whose rate is not known */
};

typedef VEC(const struct arc *) arcs_t;

struct arc_slice {
	const struct arc *const *at;
	size_t count;
};

/*
 * Costs are in instructions. For samples they are in events, and a node's calls count its samples.
 */
struct calls {
	struct stack_functions stack_functions;
	struct call_tree tree;
	enum time_unit unit;
	bool by_site; /* set beforehand to keep each call site separate */
	bool sampled;
	struct holds holds; /* periods that are left out of all times */

	/* After calls_finish(). */
	const struct functions *functions;
	VEC(struct stack_function *) list; /* one for each function, in their order */
	arcs_t by_caller, by_callee;
};

void calls_init(struct calls *calls);
void calls_free(struct calls *calls);

/* Builds the call tree from the call chains of samples instead of from a trace. */
void calls_add_samples(struct calls *calls, const struct samples *samples);
/* Adds to @functions any that were seen only as callers. */
void calls_finish(struct calls *calls, struct functions *functions);

/* Both return the most expensive arcs first. */
struct arc_slice calls_from(const struct calls *calls, const struct stack_function *caller);
struct arc_slice calls_to(const struct calls *calls, const struct stack_function *callee);

/* As function_title(), after calls_finish(). */
char *stack_function_title(const struct stack_function *function);

static inline size_t stack_function_index(const struct calls *calls,
					  const struct stack_function *function)
{
	return function->flat - calls->functions->list.at;
}

static inline u64 stack_function_self(const struct calls *calls,
				      const struct stack_function *function)
{
	return calls->sampled ? function->flat->samples.period : function->flat->instructions;
}

/* Whether some of its calls were not timed. Those may have been longer than the known maximum. */
static inline bool stack_function_has_untimed_calls(const struct stack_function *function)
{
	return function->entered_unseen || function->flat->calls > function->durations.count;
}

/* Returns the name that is used in machine-readable output. */
const char *time_unit_name(enum time_unit unit);

#endif
