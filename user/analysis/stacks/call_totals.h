/* SPDX-License-Identifier: MIT */
/* Adds up a call tree: the totals of its nodes, and from them those of functions and arcs. */
#ifndef ANALYSIS_STACKS_CALL_TOTALS_H
#define ANALYSIS_STACKS_CALL_TOTALS_H

#include "analysis/stacks/call_tree.h"

/*
 * Drops at least half of the nodes, the cheapest that are not held, after adding their cost to the
 * totals of their functions and arcs.
 */
void call_tree_prune(struct call_tree *tree);
/* Replaces each function by its @whole, computes the totals, and sorts callees by cost. */
void call_tree_finish(struct call_tree *tree);

/* The caller must hold every node that it is using. */
static inline void call_tree_make_room(struct call_tree *tree)
{
	if (unlikely(tree->count >= tree->limit))
		call_tree_prune(tree);
}

#endif
