/* SPDX-License-Identifier: MIT */
/*
 * The control-flow graph of a function, whose nodes are the runs of runs.h. Addresses do not show
 * which edges close loops, because compilers jump backwards from cold code and enter loops in the
 * middle. So loops are found from the back edges of a depth-first search.
 */
#ifndef ANALYSIS_PROFILE_FLOW_GRAPH_H
#define ANALYSIS_PROFILE_FLOW_GRAPH_H

#include "analysis/profile/runs.h"

#define NO_RUN SIZE_MAX

struct flow_node {
	size_t opened, closed; /* when the depth-first search entered and left it */
	size_t rank;	       /* its index in the graph's @order */
	size_t edges_followed;
	size_t arrivals;  /* the number of the last edge that leads here, or zero */
	size_t last_loop; /* the number of the last call of flow_graph_loop() that found it */
	u64 repeats;	  /* how often the back edges to it were followed */
};

/* An edge that was followed. The edges into a run form a linked list, with indices from 1. */
struct flow_arrival {
	size_t from, earlier;
};

struct flow_graph {
	const struct binary *binary;
	struct runs runs;
	struct flow_node *nodes; /* one for each run */
	size_t *order; /* reverse postorder: every edge but a back edge leads to a later run */
	VEC(struct flow_arrival) arrivals;
	VEC(size_t) members; /* the result of the last flow_graph_loop() */
	size_t loops_asked;
};

void flow_graph_build(struct flow_graph *graph, const struct function *function);
void flow_graph_free(struct flow_graph *graph);

/* The run that holds the instruction at @offset, or NO_RUN if that did not run. */
size_t flow_graph_find(const struct flow_graph *graph, u64 offset);
/*
 * Returns the run that an edge leads to, or NO_RUN if it was never followed or leaves the function.
 */
size_t flow_graph_successor(const struct flow_graph *graph, size_t from, size_t edge, u64 *count);
/* Fills @graph->members with the runs of the loop that is entered at @head. */
void flow_graph_loop(struct flow_graph *graph, size_t head);

/* Edge 0 falls through, edge 1 is the direct branch, and the rest are the indirect targets. */
static inline size_t flow_graph_edges(const struct flow_graph *graph, size_t from)
{
	return 2 + graph->runs.list.at[from].link_count;
}

static inline bool flow_graph_closes_loop(const struct flow_graph *graph, size_t from, size_t to)
{
	return graph->nodes[to].rank <= graph->nodes[from].rank;
}

/* Whether more than one edge was followed to @run. */
static inline bool flow_graph_joins(const struct flow_graph *graph, size_t run)
{
	size_t last = graph->nodes[run].arrivals;

	return last && graph->arrivals.at[last - 1].earlier;
}

/* Whether @run is among @graph->members. */
static inline bool flow_graph_in_loop(const struct flow_graph *graph, size_t run)
{
	return run != NO_RUN && graph->nodes[run].last_loop == graph->loops_asked;
}

#endif
