/* SPDX-License-Identifier: MIT */
/*
 * Cost by chain of calls. A stack whose outer callers may yet be found has an open tree of its
 * own, which joins the rest when the stack ends. When there are too many nodes the cheapest are
 * dropped, after their cost has been added to the routines' and the arcs'.
 */
#ifndef ANALYSIS_STACKS_CALL_TREE_H
#define ANALYSIS_STACKS_CALL_TREE_H

#include "analysis/stacks/routines.h"

#define CALL_NODES_MAX (1U << 19)

struct call_node {
	struct call_node *parent;
	struct routine *routine; /* NULL for a root */
	u64 site;		 /* the end of the calling instruction in its file, or zero */
	u64 self, calls;
	/* Guesses, perhaps stale, that save a look-up: its first callee, and its caller's next. */
	struct call_node *first, *next;
	bool held; /* by a stack */
	struct call_node *child, *sibling;
	union {
		struct call_node *chain; /* the next in its bucket */
		struct call_node **link; /* to it, if it is an open tree: those are in no bucket */
	};
	u64 dropped; /* the cost of callees that have no node any more */
	u64 total;   /* after call_tree_finish() */
};

struct arc {
	struct routine *caller, *callee;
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
	struct call_node **buckets; /* by parent, routine and site */
	unsigned int bucket_bits;
};

void call_tree_init(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

/* Finds or adds a child. */
struct call_node *call_tree_child(struct call_tree *tree, struct call_node *parent,
				  struct routine *routine, u64 site);

static inline bool call_node_is(const struct call_node *node, const struct call_node *parent,
				const struct routine *routine, u64 site)
{
	return node && node->parent == parent && node->routine == routine && node->site == site;
}

/* Begins an open tree. */
struct call_node *call_tree_open(struct call_tree *tree, struct routine *routine);
/* Adds the open tree @node, of which nothing is held, to the callees of @parent. */
void call_tree_graft(struct call_tree *tree, struct call_node *parent, struct call_node *node,
		     u64 site);
/* Drops about half of the nodes that are not held. */
void call_tree_prune(struct call_tree *tree);
/* Puts each routine's @whole in its place, totals everything, and orders callees by cost. */
void call_tree_finish(struct call_tree *tree);

/* Visits each node below @root twice, with no recursion: a tree may be very deep. */
struct call_walk {
	struct call_node *root, *node;
	size_t depth; /* zero for the root's children */
	bool leaving;
};

#define CALL_WALK(top) ((struct call_walk){ .root = (struct call_node *)(top) })

/* False at the end. Unless @descend, the callees of the node just entered are left out. */
bool call_walk_next(struct call_walk *walk, bool descend);

#endif
