// SPDX-License-Identifier: MIT
#include "analysis/source/passes.h"

struct run_state {
	const void *key; /* for which the rest holds */
	u64 arriving;	 /* how many passes may still be going on when they come here */
	u64 rounds;	 /* passes that were counted because the loop that it heads went round */
};

/* The ranks of the first and the last run in which a key has a mark. */
struct key_span {
	const void *key;
	size_t first, last;
	const void *ended_by;
	bool seen;
};

/* How many marks of a group a run has. */
struct tally {
	const void *group;
	size_t run, count;
};

/* A key's marks in one run. Only what the first one begins depends on what arrives. */
struct visit {
	const void *key;
	size_t run;
	bool seen;
	enum pass_rule rule; /* of the first */
	bool ended_before;   /* a pass that arrives ends before the first */
	size_t ends_passed;  /* the tally of the group that ends a pass, after the last */
	u64 later;	     /* passes that the others begin */
	u64 restarts;	     /* how often one of those found no pass going on */
};

struct counter {
	const struct flow_graph *graph;
	struct run_state *states;
	struct table spans, tallies, visits;
};

static size_t tally_of(const struct counter *counter, const void *group, size_t run)
{
	const struct tally *tally =
		group ? table_find(&counter->tallies, &(struct tally){ group, run, 0 }) : NULL;

	return tally ? tally->count : 0;
}

static u64 passes_begun(enum pass_rule rule, u64 count, u64 going, u64 repeats)
{
	if (rule == PASS_BEGINS)
		return count;
	if (rule == PASS_FOLLOWS && going)
		return min(count - going, repeats);
	return count - min(count, going + (rule == PASS_OWN_LOOP ? repeats : 0));
}

/* The count of one key, as it goes through the runs in order. */
struct key_count {
	const struct key_span *span;
	u64 passes;
	u64 reached;	 /* no more than this can be going on */
	size_t last_end; /* one more than the rank at which a pass last ended, or zero */
	size_t furthest; /* the last rank that is still to be looked at */
};

static struct run_state *state_of(const struct counter *counter, const struct key_count *progress,
				  size_t run)
{
	struct run_state *state = &counter->states[run];

	if (state->key != progress->span->key)
		state->arriving = state->rounds = 0;
	state->key = progress->span->key;
	return state;
}

/* Returns how many passes go on after @run. */
static u64 cross_run(const struct counter *counter, struct key_count *progress, size_t run)
{
	const struct flow_node *node = &counter->graph->nodes[run];
	struct run_state *state = state_of(counter, progress, run);
	u64 count = counter->graph->runs.list.at[run].count;
	u64 going = min(state->arriving, min(count, progress->reached)), begun;
	const struct visit *visit = table_find(
		&counter->visits, &(struct visit){ .key = progress->span->key, .run = run });
	bool ends =
		tally_of(counter, progress->span->ended_by, run) > (visit ? visit->ends_passed : 0);

	if (ends || (visit && (visit->ended_before || visit->restarts)))
		progress->last_end = node->rank + 1;
	if (!visit)
		return ends ? 0 : going;
	going = visit->ended_before ? 0 : going;
	begun = passes_begun(visit->rule, count, going, node->repeats);
	state->rounds = visit->ended_before ? 0 : min(begun, node->repeats);
	progress->passes += begun + visit->later;
	progress->reached += count - going + visit->restarts;
	return ends ? 0 : count;
}

/* The counts do not say which way each pass went, so as many as can are taken to go each way. */
static void leave_run(const struct counter *counter, struct key_count *progress, size_t run,
		      u64 going)
{
	const struct flow_graph *graph = counter->graph;

	for (size_t edge = 0; going && edge < flow_graph_edges(graph, run); edge++) {
		u64 count;
		size_t to = flow_graph_successor(graph, run, edge, &count);
		struct run_state *state;

		if (to == NO_RUN)
			continue;
		state = state_of(counter, progress, to);
		count = min(count, going);
		if (!flow_graph_closes_loop(graph, run, to)) {
			state->arriving += count;
			if (progress->span->ended_by)
				progress->furthest = max(progress->furthest, graph->nodes[to].rank);
		} else if (progress->last_end > graph->nodes[to].rank) {
			/* A for loop's step, at its foot, and its test, at its head, are one pass.
			 */
			count = min(count, state->rounds);
			state->rounds -= count;
			progress->passes -= count;
		}
	}
}

static u64 count_key(const struct counter *counter, const struct key_span *span)
{
	struct key_count progress = { .span = span, .furthest = span->last };

	for (size_t rank = span->first; rank <= progress.furthest; rank++) {
		size_t run = counter->graph->order[rank];

		leave_run(counter, &progress, run, cross_run(counter, &progress, run));
	}
	/* The trace may have begun inside a loop. */
	return max(progress.passes, 1);
}

static void add_to_visit(struct counter *counter, const struct pass_mark *mark)
{
	struct visit *visit =
		table_get(&counter->visits, &(struct visit){ .key = mark->key, .run = mark->run });
	bool ended = tally_of(counter, mark->ended_by, mark->run) > visit->ends_passed;
	u64 count = counter->graph->runs.list.at[mark->run].count, going = ended ? 0 : count;

	if (visit->seen) {
		visit->later += passes_begun(mark->rule, count, going,
					     counter->graph->nodes[mark->run].repeats);
		visit->restarts += count - going;
	} else {
		visit->seen = true;
		visit->rule = mark->rule;
		visit->ended_before = ended;
	}
	if (mark->group)
		((struct tally *)table_get(&counter->tallies,
					   &(struct tally){ mark->group, mark->run, 0 }))
			->count++;
	visit->ends_passed = tally_of(counter, mark->ended_by, mark->run);
}

static void add_to_span(struct counter *counter, const struct pass_mark *mark)
{
	struct key_span *span = table_get(&counter->spans, &mark->key);
	size_t rank = counter->graph->nodes[mark->run].rank;

	span->first = span->seen ? min(span->first, rank) : rank;
	span->last = max(span->last, rank);
	span->ended_by = mark->ended_by;
	span->seen = true;
}

void passes_count(const struct flow_graph *graph, const pass_marks_t *marks, passes_fn *take)
{
	struct counter counter = { graph,
				   xcalloc(graph->runs.list.count + 1, sizeof(*counter.states)),
				   TABLE(struct key_span, key), TABLE(struct tally, run),
				   TABLE(struct visit, run) };
	const struct key_span *span;

	vec_for_each(mark, marks) {
		if (mark->run == NO_RUN)
			continue;
		add_to_span(&counter, mark);
		add_to_visit(&counter, mark);
	}
	table_for_each(span, &counter.spans)
		take(span->key, count_key(&counter, span));
	table_clear(&counter.spans);
	table_clear(&counter.tallies);
	table_clear(&counter.visits);
	free(counter.states);
}
