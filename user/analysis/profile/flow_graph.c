// SPDX-License-Identifier: MIT
#include "analysis/profile/flow_graph.h"

#include "analysis/profile/annotation.h"

struct depth_first_search {
	struct flow_graph *graph;
	size_t time, unranked;
	VEC(size_t) path;
};

/* The two counts may differ, since a call may not return and a trace may stop. */
static u64 times_onward(const struct run *run, u64 next_count)
{
	bool comes_back = run->kind == INSN_CALL || run->kind == INSN_SYSCALL;

	return min(run->count - (comes_back ? 0 : min(run->taken, run->count)), next_count);
}

static void add_line(runs_t *runs, const struct annotated *line)
{
	struct run *run = runs->count ? vec_last(runs) : NULL;
	bool adjoins = run && run->end == line->offset;

	if (!adjoins || run->kind != INSN_NONE || run->count != line->count) {
		if (adjoins)
			run->onward = times_onward(run, line->count);
		vec_push(runs, (struct run){ .start = line->offset, .count = line->count });
		run = vec_last(runs);
	}
	run->last = line->offset;
	run->end = line->offset + line->insn.size;
	run->kind = line->insn.kind;
	run->conditional = annotated_forks(line);
	run->taken = line->taken;
	run->target = line->target_offset;
	run->links = line->links;
	run->link_count = line->link_count;
}

runs_t runs_find(const struct function *function)
{
	struct annotated line;
	runs_t runs = { 0 };

	if (function->span_count)
		annotation_for_each(&line, function, 0)
			if (line.count)
				add_line(&runs, &line);
	return runs;
}

size_t flow_graph_find(const struct flow_graph *graph, u64 offset)
{
	size_t index = vec_partition(&graph->runs, run, run->end <= offset);

	if (index == graph->runs.count || graph->runs.at[index].start > offset)
		return NO_RUN;
	return index;
}

/* Returns how often the run's edge number @index was followed, and stores its target in *@to. */
static u64 edge_of(const struct flow_graph *graph, const struct run *run, size_t index, u64 *to)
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

size_t flow_graph_successor(const struct flow_graph *graph, size_t from, size_t edge, u64 *count)
{
	u64 to;

	*count = edge_of(graph, &graph->runs.at[from], edge, &to);
	return *count ? flow_graph_find(graph, to) : NO_RUN;
}

static void enter(struct depth_first_search *search, size_t index)
{
	search->graph->nodes[index].opened = ++search->time;
	vec_push(&search->path, index);
}

static void follow_edge(struct depth_first_search *search, size_t from, size_t edge)
{
	struct flow_graph *graph = search->graph;
	u64 count;
	size_t to = flow_graph_successor(graph, from, edge, &count);

	if (to == NO_RUN)
		return;
	vec_push(&graph->arrivals, (struct flow_arrival){ from, graph->nodes[to].arrivals });
	graph->nodes[to].arrivals = graph->arrivals.count;
	if (!graph->nodes[to].opened)
		enter(search, to);
	else if (!graph->nodes[to].closed)
		graph->nodes[to].repeats += count;
}

static void search_from(struct depth_first_search *search, size_t root)
{
	struct flow_graph *graph = search->graph;

	for (enter(search, root); search->path.count;) {
		size_t index = *vec_last(&search->path);
		struct flow_node *node = &graph->nodes[index];

		if (node->edges_followed < flow_graph_edges(graph, index)) {
			follow_edge(search, index, node->edges_followed++);
		} else {
			node->closed = ++search->time;
			node->rank = --search->unranked;
			graph->order[node->rank] = index;
			search->path.count--;
		}
	}
}

void flow_graph_build(struct flow_graph *graph, const struct function *function)
{
	struct depth_first_search search = { .graph = graph };

	*graph = (struct flow_graph){ .binary = function->binary };
	graph->runs = runs_find(function);
	search.unranked = graph->runs.count;
	graph->nodes = xcalloc(graph->runs.count + 1, sizeof(*graph->nodes));
	graph->order = xcalloc(graph->runs.count + 1, sizeof(*graph->order));
	/* Gaps and exceptions leave runs with no incoming edge, so any run may be a root. */
	for (size_t i = 0; i < graph->runs.count; i++)
		if (!graph->nodes[i].opened)
			search_from(&search, i);
	vec_free(&search.path);
}

void flow_graph_free(struct flow_graph *graph)
{
	vec_free(&graph->runs);
	vec_free(&graph->arrivals);
	vec_free(&graph->members);
	free(graph->nodes);
	free(graph->order);
}

/* Only descendants of @head in the depth-first search can be in its loop. */
static void add_member(struct flow_graph *graph, size_t index, const struct flow_node *head)
{
	struct flow_node *node = &graph->nodes[index];

	if (!flow_graph_in_loop(graph, index) && node->opened >= head->opened &&
	    node->closed <= head->closed) {
		node->last_loop = graph->loops_asked;
		vec_push(&graph->members, index);
	}
}

/*
 * Walks the edges backwards, so the cost depends on the loop's size and not on the code after it.
 */
void flow_graph_loop(struct flow_graph *graph, size_t head)
{
	graph->loops_asked++;
	graph->members.count = 0;
	add_member(graph, head, &graph->nodes[head]);
	for (size_t i = 0; i < graph->members.count; i++) {
		size_t number = graph->nodes[graph->members.at[i]].arrivals;

		for (; number; number = graph->arrivals.at[number - 1].earlier)
			/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it has an arrival */
			add_member(graph, graph->arrivals.at[number - 1].from, &graph->nodes[head]);
	}
}

/* Whether @run ends in a conditional branch that either goes back to @head or leaves the loop. */
static bool is_bottom_test(const struct flow_graph *graph, size_t run, size_t head)
{
	u64 count;
	size_t onward = flow_graph_successor(graph, run, 0, &count);
	size_t target = flow_graph_successor(graph, run, 1, &count);

	return graph->runs.at[run].conditional &&
	       ((target == head && !flow_graph_in_loop(graph, onward)) ||
		(onward == head && !flow_graph_in_loop(graph, target)));
}

static struct loop loop_at(struct flow_graph *graph, size_t head)
{
	const struct run *run = &graph->runs.at[head];
	u64 repeats = graph->nodes[head].repeats;
	bool tested_at_bottom = false;

	flow_graph_loop(graph, head);
	vec_for_each(member, &graph->members)
		tested_at_bottom = tested_at_bottom || is_bottom_test(graph, *member, head);
	return (struct loop){ .head = run->start,
			      .entries = run->count - min(run->count, repeats),
			      .iterations = tested_at_bottom ? run->count : repeats };
}

loops_t loops_find(const struct function *function)
{
	loops_t loops = { 0 };
	struct flow_graph graph;

	flow_graph_build(&graph, function);
	for (size_t i = 0; i < graph.runs.count; i++)
		if (graph.nodes[i].repeats)
			vec_push(&loops, loop_at(&graph, i));
	flow_graph_free(&graph);
	return loops;
}
