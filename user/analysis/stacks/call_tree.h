/* SPDX-License-Identifier: MIT */
/*
 * A tree of cost by call path. A stack whose outer callers are not known yet has its own "open"
 * tree, which is merged into the main one when the stack ends. When there are too many nodes, the
 * cheapest are dropped, after their cost is added to the totals of their functions and arcs.
 */
#ifndef ANALYSIS_STACKS_CALL_TREE_H
#define ANALYSIS_STACKS_CALL_TREE_H

#include "analysis/stacks/stack_functions.h"

#define CALL_NODES_MAX (1U << 19)

struct call_node {
	struct call_node *parent;
	struct stack_function *function; /* NULL for a root */
	u64 site; /* the file offset of the end of the call instruction, or zero */
	u64 self, calls;
	/*
	 * Hints that save a look-up, and may be stale: its first callee, and the callee that its
	 * caller called next.
	 */
	struct call_node *first, *next;
	bool held; /* a stack refers to it, so it cannot be dropped */
	struct call_node *child, *sibling;
	union {
		struct call_node *chain; /* the next in its bucket */
		/* The pointer to it, for an open tree, which is in no bucket. */
		struct call_node **link;
	};
	u64 dropped; /* the cost of callees whose nodes were dropped */
	u64 total;   /* after call_tree_finish() */
};

struct arc {
	struct stack_function *caller, *callee;
	u64 site;
	u64 calls;
	u64 total; /* the cost while it was on the stack, counted once in a recursion */
	u64 outer; /* the part of the callee's total that began with this arc */
	u64 open;
};

struct call_tree {
	struct call_node root, open;
	struct table arcs;
	size_t count, limit;
	bool abridged; /* nodes have been dropped */
	struct arena arena;
	struct call_node *unused;
	struct call_node **buckets; /* by parent, function and site */
	unsigned int bucket_bits;
};

void call_tree_init(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

/* Finds or adds a child. */
struct call_node *call_tree_child(struct call_tree *tree, struct call_node *parent,
				  struct stack_function *function, u64 site);

static inline bool call_node_is(const struct call_node *node, const struct call_node *parent,
				const struct stack_function *function, u64 site)
{
	return node && node->parent == parent && node->function == function && node->site == site;
}

/* Begins an open tree. */
struct call_node *call_tree_open(struct call_tree *tree, struct stack_function *function);
/* Merges the open tree @node into the callees of @parent. None of its nodes may be held. */
void call_tree_graft(struct call_tree *tree, struct call_node *parent, struct call_node *node,
		     u64 site);
/* Drops about half of the nodes that are not held. */
void call_tree_prune(struct call_tree *tree);
/* Replaces each function by its @whole, computes the totals, and sorts callees by cost. */
void call_tree_finish(struct call_tree *tree);

/* Visits each node below @root twice, with no recursion: a tree may be very deep. */
struct call_walk {
	struct call_node *root, *node;
	size_t depth; /* zero for the root's children */
	bool leaving;
};

#define CALL_WALK(top) ((struct call_walk){ .root = (struct call_node *)(top) })

/* Returns false at the end. Unless @descend, it skips the callees of the node just entered. */
bool call_walk_next(struct call_walk *walk, bool descend);

#endif
