// SPDX-License-Identifier: MIT
/*
 * Addresses do not tell: compilers jump backwards from cold code, and enter loops in the middle.
 * So a loop is closed by an edge to a run that a depth-first search is still inside.
 */
#include "analysis/loops.h"

#include "analysis/runs.h"

struct node {
	enum {
		UNSEEN,
		OPEN,
		CLOSED
	} state;
	size_t edges_followed;
	u64 repeats;	     /* along the edges that close its loop */
	bool tested_at_foot; /* one of those is a conditional branch's */
};

struct graph {
	const struct binary *binary;
	struct runs runs;
	struct node *nodes; /* one for each run */
	VEC(size_t) path;
};

/* Its edges are: onward, to its direct target, and then its links. Gives the count. */
static u64 edge_of(const struct graph *graph, const struct run *run, size_t index, u64 *to)
{
	const struct link *link;

	if (index < 2) {
		*to = index ? run->target : run->end;
		return !index ? run->onward : run->kind == INSN_JUMP ? run->taken : 0;
	}
	link = &run->links[index - 2];
	*to = link->to;
	return link->kind == INSN_JUMP && link->to_binary == graph->binary ? link->count : 0;
}

static void enter(struct graph *graph, size_t index)
{
	graph->nodes[index].state = OPEN;
	vec_push(&graph->path, index);
}

static void follow_edge(struct graph *graph, const struct run *from, size_t edge)
{
	u64 to, count = edge_of(graph, from, edge, &to);
	size_t index = vec_partition(&graph->runs.list, run, run->start < to);

	if (!count || index == graph->runs.list.count || graph->runs.list.at[index].start != to)
		return;
	if (graph->nodes[index].state == UNSEEN) {
		enter(graph, index);
	} else if (graph->nodes[index].state == OPEN) {
		graph->nodes[index].repeats += count;
		graph->nodes[index].tested_at_foot |= from->conditional;
	}
}

static void search_from(struct graph *graph, size_t root)
{
	for (enter(graph, root); graph->path.count;) {
		size_t index = *vec_last(&graph->path);
		const struct run *run = &graph->runs.list.at[index];
		struct node *node = &graph->nodes[index];

		if (node->edges_followed < 2 + run->link_count) {
			follow_edge(graph, run, node->edges_followed++);
		} else {
			node->state = CLOSED;
			graph->path.count--;
		}
	}
}

static struct loop loop_at(const struct run *head, const struct node *node)
{
	return (struct loop){ .head = head->start,
			      .entries = head->count - min(head->count, node->repeats),
			      .iterations = node->tested_at_foot ? head->count : node->repeats };
}

void loops_find(struct loops *loops, const struct function *function)
{
	struct graph graph = { .binary = function->binary };

	runs_find(&graph.runs, function);
	graph.nodes = xcalloc(graph.runs.list.count + 1, sizeof(*graph.nodes));
	/* Gaps and exceptions leave runs that nothing is seen to lead to. */
	for (size_t i = 0; i < graph.runs.list.count; i++)
		if (graph.nodes[i].state == UNSEEN)
			search_from(&graph, i);
	for (size_t i = 0; i < graph.runs.list.count; i++)
		if (graph.nodes[i].repeats)
			vec_push(&loops->list, loop_at(&graph.runs.list.at[i], &graph.nodes[i]));
	vec_free(&graph.runs.list);
	vec_free(&graph.path);
	free(graph.nodes);
}
