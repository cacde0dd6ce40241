// SPDX-License-Identifier: MIT
#include "analysis/profile/loops.h"

#include "analysis/profile/flow_graph.h"

/* Whether @run ends in a conditional branch that either goes back to @head or leaves the loop. */
static bool is_bottom_test(const struct flow_graph *graph, size_t run, size_t head)
{
	u64 count;
	size_t onward = flow_graph_successor(graph, run, 0, &count);
	size_t target = flow_graph_successor(graph, run, 1, &count);

	return graph->runs.list.at[run].conditional &&
	       ((target == head && !flow_graph_in_loop(graph, onward)) ||
		(onward == head && !flow_graph_in_loop(graph, target)));
}

static struct loop loop_at(struct flow_graph *graph, size_t head)
{
	const struct run *run = &graph->runs.list.at[head];
	u64 repeats = graph->nodes[head].repeats;
	bool tested_at_bottom = false;

	flow_graph_loop(graph, head);
	vec_for_each(member, &graph->members)
		tested_at_bottom = tested_at_bottom || is_bottom_test(graph, *member, head);
	return (struct loop){ .head = run->start,
			      .entries = run->count - min(run->count, repeats),
			      .iterations = tested_at_bottom ? run->count : repeats };
}

void loops_find(struct loops *loops, const struct function *function)
{
	struct flow_graph graph;

	flow_graph_build(&graph, function);
	for (size_t i = 0; i < graph.runs.list.count; i++)
		if (graph.nodes[i].repeats)
			vec_push(&loops->list, loop_at(&graph, i));
	flow_graph_free(&graph);
}
