/* SPDX-License-Identifier: MIT */
/*
 * The control-flow graph of a function, whose nodes are the basic blocks that ran, called runs.
 * Addresses do not show which edges close loops, because compilers jump backwards from cold code
 * and enter loops in the middle. So loops are found from the back edges of a depth-first search.
 */
#ifndef ANALYSIS_PROFILE_FLOW_GRAPH_H
#define ANALYSIS_PROFILE_FLOW_GRAPH_H

#include "analysis/profile/functions.h"

#define NO_RUN SIZE_MAX

/* Instructions that all ran equally often, of which only the last may be a branch. They are given
 * by their file offsets. */
struct run {
	u64 start, last, end;
	u64 count;
	u64 onward; /* how often the next run followed, by falling through or after a call */

	/* The rest describes the last instruction. */
	enum insn_kind kind;
	bool conditional;
	u64 taken;
	u64 target; /* if it is direct and stays in the image; else NO_OFFSET */
	const struct link *links;
	size_t link_count;
};

typedef VEC(struct run) runs_t; /* sorted, and they never overlap */

struct loop {
	u64 head;	/* the file offset at which it is entered */
	u64 entries;	/* zero if it was entered only before the trace, or in gaps */
	u64 iterations; /* the total, not counting a final test at the top that only exits */
};

typedef VEC(struct loop) loops_t; /* by head */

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
	runs_t runs;
	struct flow_node *nodes; /* one for each run */
	size_t *order; /* reverse postorder: every edge but a back edge leads to a later run */
	VEC(struct flow_arrival) arrivals;
	VEC(size_t) members; /* the result of the last flow_graph_loop() */
	size_t loops_asked;
};

runs_t runs_find(const struct function *function);
/* Finds the loops that repeated, and counts their iterations. */
loops_t loops_find(const struct function *function);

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
	return 2 + graph->runs.at[from].link_count;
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
