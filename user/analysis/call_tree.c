// SPDX-License-Identifier: MIT
#include "analysis/call_tree.h"

#define COST_CLASSES 65

void call_tree_init(struct call_tree *tree)
{
	*tree = (struct call_tree){ .arcs = TABLE(struct arc, site),
				    .limit = CALL_NODES_MAX,
				    .recent = xcalloc(BIT(CALL_RECENT_BITS), sizeof(void *)) };
}

void call_tree_free(struct call_tree *tree)
{
	table_clear(&tree->arcs);
	arena_free(&tree->arena);
	free(tree->recent);
}

bool call_walk_next(struct call_walk *walk, bool descend)
{
	struct call_node *node = walk->node;

	if (!node) {
		walk->node = walk->root->child;
	} else if (!walk->leaving && descend && node->child) {
		walk->node = node->child;
		walk->depth++;
	} else if (!walk->leaving) {
		walk->leaving = true;
	} else if (node->sibling) {
		walk->node = node->sibling;
		walk->leaving = false;
	} else {
		walk->node = node->parent == walk->root ? NULL : node->parent;
		walk->depth--;
	}
	return walk->node;
}

static void link_node(struct call_node *parent, struct call_node *node)
{
	node->parent = parent;
	node->sibling = parent->child;
	parent->child = node;
}

static struct call_node *add_node(struct call_tree *tree, struct call_node *parent,
				  struct routine *routine, u64 site)
{
	struct call_node *node = tree->unused;

	if (node)
		tree->unused = node->sibling;
	else
		node = arena_new(&tree->arena, struct call_node);
	*node = (struct call_node){ .routine = routine, .site = site };
	link_node(parent, node);
	tree->count++;
	return node;
}

/* With no parent, it is no longer found among the recent ones. */
static void free_node(struct call_tree *tree, struct call_node *node)
{
	*node = (struct call_node){ .sibling = tree->unused };
	tree->unused = node;
	tree->count--;
}

static struct call_node *find_child(const struct call_node *parent, const struct routine *routine,
				    u64 site)
{
	struct call_node *node = parent->child;

	while (node && (node->routine != routine || node->site != site))
		node = node->sibling;
	return node;
}

struct call_node *call_tree_child(struct call_tree *tree, struct call_node *parent,
				  struct routine *routine, u64 site)
{
	u64 mix = (uintptr_t)parent + 31 * (uintptr_t)routine + site;
	struct call_node **slot =
		&tree->recent[mix * 0x9e3779b97f4a7c15 >> (64 - CALL_RECENT_BITS)];

	if (!call_node_is(*slot, parent, routine, site))
		*slot = find_child(parent, routine, site) ?: add_node(tree, parent, routine, site);
	return *slot;
}

struct call_node *call_tree_open(struct call_tree *tree, struct routine *routine)
{
	return add_node(tree, &tree->open, routine, 0);
}

/* Moves @node's children to the front of the list @rest, bound for @parent. */
static struct call_node *take_children(struct call_node *node, struct call_node *parent,
				       struct call_node *rest)
{
	for (struct call_node *child; (child = node->child); rest = child) {
		node->child = child->sibling;
		child->parent = parent;
		child->sibling = rest;
	}
	return rest;
}

/* Each node of @list joins its parent's children. @rename goes through all their subtrees. */
static void merge(struct call_tree *tree, struct call_node *list, bool rename)
{
	for (struct call_node *node, *twin; (node = list);) {
		list = node->sibling;
		node->routine = node->routine->whole;
		twin = find_child(node->parent, node->routine, node->site);
		if (twin || rename)
			list = take_children(node, twin ?: node, list);
		if (!twin) {
			link_node(node->parent, node);
			continue;
		}
		twin->self += node->self;
		twin->calls += node->calls;
		twin->dropped += node->dropped;
		free_node(tree, node);
	}
}

void call_tree_graft(struct call_tree *tree, struct call_node *parent, struct call_node *node,
		     u64 site)
{
	struct call_node **link = &tree->open.child;

	while (*link != node)
		link = &(*link)->sibling;
	*link = node->sibling;
	node->parent = parent;
	node->sibling = NULL;
	node->site = site;
	merge(tree, node, false);
}

static unsigned int cost_class(const struct call_node *node)
{
	return node->total ? 64 - __builtin_clzll(node->total) : 0;
}

/* Also counts the nodes that could be dropped, by their class. */
static void add_up(struct call_node *root, size_t classes[COST_CLASSES])
{
	struct call_walk walk = CALL_WALK(root);

	root->total = root->dropped;
	while (call_walk_next(&walk, true)) {
		struct call_node *node = walk.node;

		if (!walk.leaving) {
			node->total = node->self + node->dropped;
			continue;
		}
		node->parent->total += node->total;
		classes[cost_class(node)] += !node->held;
	}
}

static struct arc *arc_of(struct call_tree *tree, const struct call_node *node)
{
	return table_get(&tree->arcs, &(struct arc){ .caller = node->parent->routine,
						     .callee = node->routine,
						     .site = node->site });
}

static bool is_below(const struct call_node *node, unsigned int class)
{
	return !node->held && cost_class(node) < class;
}

static void credit(const struct call_node *node, struct arc *arc)
{
	arc->calls += node->calls;
	if (!arc->open)
		arc->total += node->total;
	if (!node->routine->open) {
		arc->outer += node->total;
		node->routine->total += node->total;
		node->routine->outer_calls += node->calls;
	}
}

/* Adds the nodes below @class to their routines and arcs. */
static void account(struct call_tree *tree, struct call_node *root, unsigned int class)
{
	struct call_walk walk = CALL_WALK(root);

	while (call_walk_next(&walk, true)) {
		struct arc *arc = arc_of(tree, walk.node);

		if (!walk.leaving && is_below(walk.node, class))
			credit(walk.node, arc);
		arc->open += walk.leaving ? -1 : 1;
		walk.node->routine->open += walk.leaving ? -1 : 1;
	}
}

static void drop_children(struct call_tree *tree, struct call_node *parent, unsigned int class)
{
	for (struct call_node **link = &parent->child, *node; (node = *link);) {
		if (!is_below(node, class)) {
			link = &node->sibling;
			continue;
		}
		*link = node->sibling;
		parent->dropped += node->total;
		free_node(tree, node);
	}
}

static void drop(struct call_tree *tree, struct call_node *root, unsigned int class)
{
	struct call_walk walk = CALL_WALK(root);

	account(tree, root, class);
	while (call_walk_next(&walk, true))
		if (walk.leaving)
			drop_children(tree, walk.node, class);
	drop_children(tree, root, class);
}

void call_tree_prune(struct call_tree *tree)
{
	size_t classes[COST_CLASSES] = { 0 }, doomed = 0;
	unsigned int class = 0;

	add_up(&tree->root, classes);
	add_up(&tree->open, classes);
	while (class < COST_CLASSES && doomed < tree->count / 2)
		doomed += classes[class ++];
	drop(tree, &tree->root, class);
	drop(tree, &tree->open, class);
	tree->abridged |= doomed;
	/* The stacks themselves may be what fills it. */
	tree->limit = max(tree->limit, tree->count + tree->count / 2);
}

static void rename_arcs(struct call_tree *tree)
{
	struct table old = tree->arcs;
	struct arc *arc, *sum;

	tree->arcs = TABLE(struct arc, site);
	table_for_each(arc, &old) {
		arc->caller = arc->caller ? arc->caller->whole : NULL;
		arc->callee = arc->callee->whole;
		sum = table_get(&tree->arcs, arc);
		sum->calls += arc->calls;
		sum->total += arc->total;
		sum->outer += arc->outer;
	}
	table_clear(&old);
}

static int cheapest_first(const void *left, const void *right)
{
	const struct call_node *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->total, b->total)					?:
		       strcmp(b->routine->image->name, a->routine->image->name) ?:
		       compare(b->routine->start, a->routine->start)		?:
		       compare(b->site, a->site);
}

static void sort_children(struct call_node *parent)
{
	VEC(struct call_node *) children = { 0 };

	if (!parent->child || !parent->child->sibling)
		return;
	for (struct call_node *node = parent->child; node; node = node->sibling)
		vec_push(&children, node);
	vec_sort(&children, cheapest_first);
	parent->child = NULL;
	vec_for_each(node, &children)
		link_node(parent, *node);
	vec_free(&children);
}

void call_tree_finish(struct call_tree *tree)
{
	struct call_walk walk = CALL_WALK(&tree->root);
	size_t classes[COST_CLASSES] = { 0 };

	rename_arcs(tree);
	merge(tree, take_children(&tree->root, &tree->root, NULL), true);
	add_up(&tree->root, classes);
	account(tree, &tree->root, COST_CLASSES);
	sort_children(&tree->root);
	while (call_walk_next(&walk, true))
		if (!walk.leaving)
			sort_children(walk.node);
}
