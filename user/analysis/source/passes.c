// SPDX-License-Identifier: MIT
#include "analysis/source/passes.h"

struct run_state {
	const void *key; /* the key for which the other fields are valid */
	u64 arriving;	 /* how many passes may be in progress on entry to the run */
	u64 rounds;	 /* passes that were counted because the loop headed by this run repeated */
};

/* The ranks of the first and the last run in which a key has a mark. */
struct key_span {
	const void *key;
	size_t first, last;
	const void *ended_by;
	bool seen;
};

/* How many marks of a group a run has. */
struct group_count {
	const void *group;
	size_t run, count;
};

/* A key's marks in one run. Only the first mark depends on the passes that arrive. */
struct run_visit {
	const void *key;
	size_t run;
	bool seen;
	enum pass_rule rule; /* the first mark's rule */
	bool ended_before;   /* an arriving pass ends before the first mark */
	/* How many marks of the ending group the run has up to the key's last mark. */
	size_t ends_passed;
	u64 later;    /* passes begun by the later marks */
	u64 restarts; /* how often a later mark found no pass in progress */
};

struct counter {
	const struct flow_graph *graph;
	struct run_state *states;
	struct table spans, tallies, visits;
};

static size_t tally_of(const struct counter *counter, const void *group, size_t run)
{
	const struct group_count *tally =
		group ? table_find(&counter->tallies, &(struct group_count){ group, run, 0 }) :
			NULL;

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

/* The state of counting one key, while the runs are visited in order. */
struct key_count {
	const struct key_span *span;
	u64 passes;
	u64 reached;	 /* an upper bound on the passes in progress */
	size_t last_end; /* one more than the rank at which a pass last ended, or zero */
	size_t furthest; /* the highest rank that still has to be visited */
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

/* Returns how many passes are in progress after @run. */
static u64 cross_run(const struct counter *counter, struct key_count *progress, size_t run)
{
	const struct flow_node *node = &counter->graph->nodes[run];
	struct run_state *state = state_of(counter, progress, run);
	u64 count = counter->graph->runs.at[run].count;
	u64 going = min(state->arriving, min(count, progress->reached)), begun;
	const struct run_visit *visit = table_find(
		&counter->visits, &(struct run_visit){ .key = progress->span->key, .run = run });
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

/* The counts do not show which edge each pass took, so assume the most possible for each. */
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
			/* A for loop's step at the bottom and its test at the top are one pass. */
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
	struct run_visit *visit = table_get(
		&counter->visits, &(struct run_visit){ .key = mark->key, .run = mark->run });
	bool ended = tally_of(counter, mark->ended_by, mark->run) > visit->ends_passed;
	u64 count = counter->graph->runs.at[mark->run].count, going = ended ? 0 : count;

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
		((struct group_count *)table_get(
			 &counter->tallies, &(struct group_count){ mark->group, mark->run, 0 }))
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
	struct counter counter = { graph, xcalloc(graph->runs.count + 1, sizeof(*counter.states)),
				   TABLE(struct key_span, key), TABLE(struct group_count, run),
				   TABLE(struct run_visit, run) };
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
