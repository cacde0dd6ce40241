// SPDX-License-Identifier: MIT
/*
 * Addresses do not tell: compilers jump backwards from cold code, and enter loops in the middle.
 * So a loop is closed by an edge to a run that a depth-first search is still inside.
 */
#include "analysis/loops.h"

#include "analysis/runs.h"

#define NO_RUN SIZE_MAX

struct node {
	size_t opened, closed; /* the search's time when it came and when it left; or zero */
	size_t edges_followed;
	size_t arrivals;	      /* the number of the last that leads here, or zero */
	const struct node *member_of; /* the head of the last loop that it was found in */
	u64 repeats;		      /* along the edges that close its loop */
	bool tested_at_foot; /* one of those is of a branch that may leave the loop instead */
};

/* An edge that was followed. Those to one run are a list, numbered from 1. */
struct arrival {
	size_t from, earlier;
};

/* A conditional branch, of which one way closes a loop. */
struct fork {
	size_t head, other;
};

struct graph {
	const struct binary *binary;
	struct runs runs;
	struct node *nodes; /* one for each run */
	size_t time;
	VEC(size_t) path;
	VEC(struct arrival) arrivals;
	VEC(struct fork) forks;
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

static size_t edge_count(const struct run *run)
{
	return 2 + run->link_count;
}

/* NO_RUN unless the edge was followed, and to a place in this function. */
static size_t successor(const struct graph *graph, const struct run *from, size_t edge, u64 *count)
{
	u64 to;
	size_t index;

	*count = edge_of(graph, from, edge, &to);
	index = vec_partition(&graph->runs.list, run, run->start < to);
	if (!*count || index == graph->runs.list.count || graph->runs.list.at[index].start != to)
		return NO_RUN;
	return index;
}

static void enter(struct graph *graph, size_t index)
{
	graph->nodes[index].opened = ++graph->time;
	vec_push(&graph->path, index);
}

static void follow_edge(struct graph *graph, const struct run *from, size_t edge)
{
	u64 count;
	size_t index = successor(graph, from, edge, &count);

	if (index == NO_RUN)
		return;
	vec_push(&graph->arrivals,
		 (struct arrival){ from - graph->runs.list.at, graph->nodes[index].arrivals });
	graph->nodes[index].arrivals = graph->arrivals.count;
	if (graph->nodes[index].closed)
		return;
	if (!graph->nodes[index].opened) {
		enter(graph, index);
		return;
	}
	graph->nodes[index].repeats += count;
	if (from->conditional)
		vec_push(&graph->forks,
			 (struct fork){ index, successor(graph, from, !edge, &count) });
}

static void search_from(struct graph *graph, size_t root)
{
	for (enter(graph, root); graph->path.count;) {
		size_t index = *vec_last(&graph->path);
		const struct run *run = &graph->runs.list.at[index];
		struct node *node = &graph->nodes[index];

		if (node->edges_followed < edge_count(run)) {
			follow_edge(graph, run, node->edges_followed++);
		} else {
			node->closed = ++graph->time;
			graph->path.count--;
		}
	}
}

/* Only what the search reached from @head can be in its loop. */
static void walk_to(struct graph *graph, size_t index, const struct node *head)
{
	struct node *node = &graph->nodes[index];

	if (node->member_of != head && node->opened >= head->opened &&
	    node->closed <= head->closed) {
		node->member_of = head;
		vec_push(&graph->path, index);
	}
}

/* Backwards, so that it costs the loop's own size and not that of all the code after it. */
static void find_members(struct graph *graph, size_t head)
{
	for (walk_to(graph, head, &graph->nodes[head]); graph->path.count;) {
		size_t number = graph->nodes[graph->path.at[--graph->path.count]].arrivals;

		for (; number; number = graph->arrivals.at[number - 1].earlier)
			walk_to(graph, graph->arrivals.at[number - 1].from, &graph->nodes[head]);
	}
}

static int head_order(const void *left, const void *right)
{
	return compare(((const struct fork *)left)->head, ((const struct fork *)right)->head);
}

static void find_foot_tests(struct graph *graph)
{
	vec_sort(&graph->forks, head_order);
	vec_for_each(fork, &graph->forks) {
		struct node *head = &graph->nodes[fork->head];

		if (head->member_of != head)
			find_members(graph, fork->head);
		head->tested_at_foot |=
			fork->other == NO_RUN || graph->nodes[fork->other].member_of != head;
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
		if (!graph.nodes[i].opened)
			search_from(&graph, i);
	find_foot_tests(&graph);
	for (size_t i = 0; i < graph.runs.list.count; i++)
		if (graph.nodes[i].repeats)
			vec_push(&loops->list, loop_at(&graph.runs.list.at[i], &graph.nodes[i]));
	vec_free(&graph.runs.list);
	vec_free(&graph.path);
	vec_free(&graph.arrivals);
	vec_free(&graph.forks);
	free(graph.nodes);
}
