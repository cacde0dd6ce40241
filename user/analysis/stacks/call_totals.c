// SPDX-License-Identifier: MIT
#include "analysis/stacks/call_totals.h"

#define COST_CLASSES 65
#define RECENT_ARC_BITS 13

/* Walks a tree, and knows which functions and arcs are on the path to the current node. */
struct ledger {
	struct call_tree *tree;
	VEC(struct arc *) arcs;
	struct arc *recent[1 << RECENT_ARC_BITS];
};

/* A node has only the low half of its site, which is near the start of the calling function. */
static u64 whole_site(const struct call_node *node)
{
	const struct stack_function *caller = node->parent->function;

	return caller && node->site ? caller->start + (s32)(node->site - (u32)caller->start) : 0;
}

static struct arc *arc_of(struct ledger *ledger, const struct call_node *node)
{
	struct arc key = { node->parent->function, node->function, .site = whole_site(node) };
	u64 hash = (mix((uintptr_t)key.caller, 64) ^ (uintptr_t)key.callee) + key.site;
	struct arc **recent = &ledger->recent[mix(hash, RECENT_ARC_BITS)];

	if (!*recent || (*recent)->caller != key.caller || (*recent)->callee != key.callee ||
	    (*recent)->site != key.site)
		*recent = table_get(&ledger->tree->arcs, &key);
	return *recent;
}

static inline void enter(struct ledger *ledger, const struct call_node *node)
{
	node->function->open++;
	if (ledger->tree->no_arcs)
		return;
	vec_push(&ledger->arcs, arc_of(ledger, node));
	(*vec_last(&ledger->arcs))->open++;
}

/* With @credit, this adds the node's total to those of its function and its arc. */
static inline void leave(struct ledger *ledger, const struct call_node *node, bool credit)
{
	struct stack_function *function = node->function;
	u64 total = credit ? node->total : 0, calls = credit ? node->calls : 0;
	u64 outermost = -(u64) !--function->open;
	struct arc *arc;

	function->total += total & outermost;
	function->outer_calls += calls & outermost;
	if (!ledger->arcs.count)
		return;
	arc = ledger->arcs.at[--ledger->arcs.count];
	arc->calls += calls;
	arc->total += --arc->open ? 0 : total;
	arc->outer += total & outermost;
}

/* Call it at each step of a walk. A node's total is complete when the walk leaves it. */
static inline void add_up(const struct call_walk *walk)
{
	struct call_node *node = walk->node;
	bool flat = walk->tree->flat;

	if (!walk->leaving)
		node->total = node->self + (flat ? 0 : node->dropped);
	else if (!flat || node->parent == walk->root)
		node->parent->total += node->total;
}

static bool is_held(const struct call_tree *tree, const struct call_node *node)
{
	return node->held || (tree->flat && node->frames);
}

static unsigned int cost_class(const struct call_node *node)
{
	return node->total ? 64 - __builtin_clzll(node->total) : 0;
}

/* Computes the totals, and counts the nodes that could be dropped in each cost class. */
static void classify(const struct call_tree *tree, const struct call_node *root,
		     size_t classes[COST_CLASSES])
{
	struct call_walk walk = { .tree = tree, .root = root };

	while (call_walk_next(&walk, true)) {
		add_up(&walk);
		classes[cost_class(walk.node)] += walk.leaving && !is_held(tree, walk.node);
	}
}

static bool is_below(const struct call_tree *tree, const struct call_node *node, unsigned int class)
{
	return !is_held(tree, node) && cost_class(node) < class;
}

/* The totals took the place of the hints, so those of the children that remain are cleared. */
static void drop_children(struct call_tree *tree, struct call_node *parent, unsigned int class)
{
	for (u32 *link = &parent->child; *link;) {
		struct call_node *node = call_tree_node(tree, *link);

		if (!is_below(tree, node, class)) {
			node->total = 0;
			link = &node->sibling;
			continue;
		}
		*link = node->sibling;
		parent->dropped += node->total;
		call_tree_remove(tree, node);
	}
}

static void drop(struct ledger *ledger, struct call_node *root, unsigned int class)
{
	struct call_tree *tree = ledger->tree;
	struct call_walk walk = { .tree = tree, .root = root };

	while (call_walk_next(&walk, true)) {
		if (!walk.leaving) {
			enter(ledger, walk.node);
			continue;
		}
		leave(ledger, walk.node, is_below(tree, walk.node, class));
		drop_children(tree, walk.node, class);
	}
	/* The tops of open trees belong to stacks, and no class is below zero. */
	drop_children(tree, root, root == &tree->open ? 0 : class);
}

void call_tree_prune(struct call_tree *tree)
{
	size_t classes[COST_CLASSES] = { 0 }, to_drop = 0;
	struct ledger ledger = { .tree = tree };
	unsigned int class = 0;

	classify(tree, &tree->root, classes);
	classify(tree, &tree->open, classes);
	/* If no paths are to be shown, dropping more is faster and hides none. */
	while (class < COST_CLASSES &&
	       to_drop < (tree->unsorted ? tree->count * 7 / 8 : tree->count / 2))
		to_drop += classes[class ++];
	drop(&ledger, &tree->root, class);
	drop(&ledger, &tree->open, class);
	vec_free(&ledger.arcs);
	tree->abridged |= to_drop;
	/* Nodes that stacks hold cannot be dropped, and may fill the tree by themselves. */
	tree->limit = max(tree->limit, tree->count + tree->count / 2);
}

static void rename_arcs(struct call_tree *tree)
{
	struct table old = tree->arcs;
	struct arc *arc, *sum;

	tree->arcs = TABLE(struct arc, site);
	table_for_each(arc, &old) {
		if (arc->callee->uncounted)
			arc->calls = 0;
		arc->caller = arc->caller ? arc->caller->whole : NULL;
		arc->callee = arc->callee->whole;
		sum = table_get(&tree->arcs, arc);
		sum->calls += arc->calls;
		sum->total += arc->total;
		sum->outer += arc->outer;
	}
	table_clear(&old);
}

typedef VEC(struct call_node *) node_list;

static int cheapest_first(const void *left, const void *right)
{
	const struct call_node *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->total, b->total)					  ?:
		       strcmp(b->function->image->name, a->function->image->name) ?:
		       compare(b->function->start, a->function->start)		  ?:
		       compare(b->site, a->site);
}

static void sort_children(const struct call_tree *tree, struct call_node *parent,
			  node_list *children)
{
	if (tree->unsorted || !parent->child || !call_tree_node(tree, parent->child)->sibling)
		return;
	for (children->count = 0; parent->child; parent->child = (*vec_last(children))->sibling)
		vec_push(children, call_tree_node(tree, parent->child));
	vec_sort(children, cheapest_first);
	vec_for_each(node, children) {
		(*node)->sibling = parent->child;
		parent->child = (*node)->number;
	}
}

void call_tree_finish(struct call_tree *tree)
{
	struct call_walk walk = CALL_WALK(tree);
	struct ledger ledger = { .tree = tree };
	node_list children __free(vec) = { 0 };

	rename_arcs(tree);
	call_tree_join_parts(tree);
	tree->root.total = tree->root.dropped;
	while (call_walk_next(&walk, true)) {
		add_up(&walk);
		if (!walk.leaving) {
			enter(&ledger, walk.node);
			continue;
		}
		leave(&ledger, walk.node, true);
		sort_children(tree, walk.node, &children);
	}
	sort_children(tree, &tree->root, &children);
	vec_free(&ledger.arcs);
}
