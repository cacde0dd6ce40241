/* SPDX-License-Identifier: MIT */
/* What each function cost with its callees, who called it, and how long it took. */
#ifndef ANALYSIS_STACKS_CALLS_H
#define ANALYSIS_STACKS_CALLS_H

#include "analysis/profile/functions.h"
#include "analysis/stacks/call_totals.h"

enum time_unit {
	UNIT_INSTRUCTIONS, /* counted for each thread */
	UNIT_NANOSECONDS,
	UNIT_TICKS, /* of a timestamp counter whose rate is not known */
};

/* A period in which a lossless capture held its target stopped. The clock of calls pauses then. */
struct hold {
	u64 time;
	u64 total; /* the length of this hold and all earlier ones */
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
	bool filtered; /* the trace has only some ranges of code */
	enum time_unit unit;
	bool by_site; /* set beforehand to keep each call site separate */
	bool sampled;
	VEC(struct hold) holds; /* in time order */
	u64 held;		/* their total length */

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

/* The arcs from @function's @callers, or else to its callees. The most expensive come first. */
struct arc_slice calls_arcs(const struct calls *calls, const struct stack_function *function,
			    bool callers);
/* Converts @time on the pausing clock back to the trace's clock. */
u64 calls_trace_time(const struct calls *calls, u64 time);

#define TIME_TEXT_MAX 32

/* Formats that as --time accepts it. */
const char *calls_time_text(const struct calls *calls, u64 time, char text[TIME_TEXT_MAX]);

/* As function_title(), after calls_finish(). */
char *stack_function_title(const struct stack_function *function);

/* The caller of @arc, or else its callee. */
static inline const struct stack_function *arc_end(const struct arc *arc, bool caller)
{
	return caller ? arc->caller : arc->callee;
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

/* Returns a bit for each enum untimed that explains those calls. */
u32 stack_function_untimed(const struct stack_function *function);

struct untimed_text {
	const char *name;  /* the stable name that scripts see */
	const char *cause; /* it follows "a call" */
};

const struct untimed_text *untimed_text(enum untimed reason);

/* Returns the name that is used in machine-readable output. */
const char *time_unit_name(enum time_unit unit);

#endif
