/* SPDX-License-Identifier: MIT */
/*
 * A tree of cost by call path. A stack whose outer callers are not known yet has its own "open"
 * tree, which is merged into the main one when the stack ends.
 *
 * An interpreter can have a million call paths, which is slow. So if only the functions' totals are
 * wanted, the tree is "flat": each open tree has one child for each function, and @self is the cost
 * while that function was on the stack. Functions without symbols still nest among themselves,
 * because some may turn out to be parts of one function.
 */
#ifndef ANALYSIS_STACKS_CALL_TREE_H
#define ANALYSIS_STACKS_CALL_TREE_H

#include "analysis/stacks/stack_functions.h"

#define CALL_NODES_MAX (1U << 19)
#define NODE_SLAB_BITS 15

/*
 * Building a large tree mostly waits for memory, so a node fits one cache line. For that it refers
 * to most others by number. Number zero is a node that matches no call.
 */
struct call_node {
	struct call_node *parent;
	struct stack_function *function; /* NULL for a root */
	u64 self;
	union {
		u64 calls;
		u64 frames; /* in a flat tree: how many are on the stack, which holds it */
	};
	u64 dropped; /* the cost of callees whose nodes were dropped */
	union {
		/*
		 * Hints that save a look-up, and may be stale: its first callee, and the callee
		 * that its caller called next.
		 */
		struct {
			u32 first, next;
		};
		u64 total; /* after call_tree_finish() */
	};
	union {
		u32 site; /* the low half of the call's return address as a file offset, or zero */
		u32 previous; /* the sibling before the top of an open tree */
	};
	u32 number : 31;
	u32 held : 1; /* a stack refers to it, so it cannot be dropped */
	u32 child, sibling;
};

struct arc {
	struct stack_function *caller, *callee;
	u64 site; /* the file offset of the end of the call instruction, or zero */
	u64 calls;
	u64 total; /* the cost while it was on the stack, counted once in a recursion */
	u64 outer; /* the part of the callee's total that began with this arc */
	u64 open;
};

struct call_tree {
	struct call_node root, open;
	size_t count, limit;
	VEC(struct call_node *) slabs;
	u32 numbered, unused;	 /* how many nodes the slabs have supplied; the first free one */
	struct node_slot *slots; /* by parent, function and site */
	unsigned int slot_bits;

	/* Set these beforehand to leave out work that is not wanted. */
	bool flat; /* see call_tree_make_flat() */
	bool no_arcs;
	bool unsorted; /* callees stay in no particular order */

	struct table arcs;
	bool abridged; /* nodes have been dropped */
};

void call_tree_init(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

/* Keeps only what the functions' totals need. Call it before there are any nodes. */
static inline void call_tree_make_flat(struct call_tree *tree)
{
	tree->flat = tree->no_arcs = tree->unsorted = true;
}

static inline struct call_node *call_tree_node(const struct call_tree *tree, u32 number)
{
	return &tree->slabs.at[number >> NODE_SLAB_BITS][bits(number, NODE_SLAB_BITS - 1, 0)];
}

static inline bool call_node_is(const struct call_node *node, const struct call_node *parent,
				const struct stack_function *function, u32 site)
{
	return node->parent == parent && node->function == function && node->site == site;
}

/* Returns NULL if @parent has no such child. */
struct call_node *call_tree_find(const struct call_tree *tree, const struct call_node *parent,
				 const struct stack_function *function, u32 site);
/* Adds a child that @parent does not have yet. */
struct call_node *call_tree_add(struct call_tree *tree, struct call_node *parent,
				struct stack_function *function, u32 site);

static inline struct call_node *call_tree_child(struct call_tree *tree, struct call_node *parent,
						struct stack_function *function, u32 site)
{
	return call_tree_find(tree, parent, function, site) ?:
		       call_tree_add(tree, parent, function, site);
}

/* Frees a node that has no children. The caller must unlink it from its parent. */
void call_tree_remove(struct call_tree *tree, struct call_node *node);

/* Begins an open tree. */
struct call_node *call_tree_open(struct call_tree *tree, struct stack_function *function);
/*
 * Merges the open tree @node into the callees of @parent. None of its nodes may be held. In a flat
 * tree, @parent is the innermost frame without a symbol, or else the top of its open tree.
 */
void call_tree_graft(struct call_tree *tree, struct call_node *parent, struct call_node *node,
		     u32 site);
/* Replaces each function by its @whole, and merges the nodes that are then the same. */
void call_tree_join_parts(struct call_tree *tree);

/* Visits each node below @root twice, with no recursion: a tree may be very deep. */
struct call_walk {
	const struct call_tree *tree;
	const struct call_node *root;
	struct call_node *node;
	size_t depth; /* zero for the root's children */
	bool leaving;
};

#define CALL_WALK(of) ((struct call_walk){ .tree = (of), .root = &(of)->root })

/* Returns false at the end. Unless @descend, it skips the callees of the node just entered. */
static inline bool call_walk_next(struct call_walk *walk, bool descend)
{
	const struct call_node *node = walk->node;

	if (unlikely(!node)) {
		if (!walk->root->child)
			return false;
		walk->node = call_tree_node(walk->tree, walk->root->child);
	} else if (!walk->leaving && descend && node->child) {
		walk->node = call_tree_node(walk->tree, node->child);
		walk->depth++;
	} else if (!walk->leaving) {
		walk->leaving = true;
	} else if (node->sibling) {
		walk->node = call_tree_node(walk->tree, node->sibling);
		walk->leaving = false;
	} else {
		walk->node = node->parent == walk->root ? NULL : node->parent;
		walk->depth--;
	}
	if (!walk->leaving)
		__builtin_prefetch(call_tree_node(walk->tree, walk->node->sibling));
	return walk->node;
}

#endif
