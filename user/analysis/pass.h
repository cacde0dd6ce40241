/* SPDX-License-Identifier: MIT */
/*
 * One pass over an input, which feeds any number of analyses. Each says which events it wants, and
 * the pass chooses the fastest way of decoding that serves them all.
 */
#ifndef ANALYSIS_PASS_H
#define ANALYSIS_PASS_H

#include "analysis/losses.h"
#include "analysis/selection/selection.h"
#include "decode/decode.h"

/* Every kind of event that trace gives, with one event for each range. */
#define TRACE_EVENTS (BIT(EVENT_RUN) - 1)

struct analysis {
	/*
	 * BIT() of each kind. Ranges come as EVENT_RUN or EVENT_PATHS only if every analysis that
	 * wants ranges accepts those.
	 */
	u32 events;
	event_fn *take;
	void *context;

	/* The rest are optional. */
	int order; /* an analysis with a lower one sees each event first; that of the stacks is 0 */
	/*
	 * Set to see the events outside the selection too, which their track marks. Otherwise a
	 * track that leaves the selection ends with an EVENT_STOP.
	 */
	bool sees_all;
	bool times_each_range; /* it takes EVENT_RUN only from sources without timestamps */
	bool places_cycles;    /* as in struct decode_options */
	/* Set if it can take counts, as from decode_counts(), instead of the trace's events. */
	const struct count_sink *counts;
	/* Receives the trace's bytes, of the selected CPUs. */
	void (*take_piece)(void *context, const struct piece *piece);
};

/* Set the first three members, and zero the rest. */
struct pass {
	struct input *input;
	const struct decode_options *options;
	struct losses *losses;	    /* gets every gap */
	struct selection selection; /* borrowed from the caller */
	struct stacks *stacks;	    /* needed by the next member, and by a selection of calls */
	bool follows_stacks;	    /* with a selection, they see each event before any analysis */
	const struct decoder *decoder; /* while it decodes in order */
	const bool *cancelled;	       /* ends the pass early if it becomes true; or NULL */
	VEC(struct analysis) analyses;
	bool seen[EVENT_KIND_COUNT]; /* whether the input had such an event, selected or not */
};

void pass_add(struct pass *pass, struct analysis analysis);
/*
 * Reads the input, and then forgets the analyses. It fails with ENOENT if the input has something,
 * but the selection has none of it.
 */
int pass_run(struct pass *pass, struct error *err);

static inline bool pass_saw_ranges(const struct pass *pass)
{
	return pass->seen[EVENT_RANGE] || pass->seen[EVENT_RUN] || pass->seen[EVENT_PATHS];
}

#endif
