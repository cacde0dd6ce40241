// SPDX-License-Identifier: MIT
#include "analysis/stacks/call_tree.h"

#define COST_CLASSES 65
#define BUCKET_BITS_FIRST 12

void call_tree_init(struct call_tree *tree)
{
	*tree = (struct call_tree){ .arcs = TABLE(struct arc, site),
				    .limit = CALL_NODES_MAX,
				    .buckets = xcalloc(BIT(BUCKET_BITS_FIRST), sizeof(void *)),
				    .bucket_bits = BUCKET_BITS_FIRST };
}

void call_tree_free(struct call_tree *tree)
{
	table_clear(&tree->arcs);
	arena_free(&tree->arena);
	free(tree->buckets);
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

static struct call_node **bucket_of(const struct call_tree *tree, const struct call_node *parent,
				    const struct stack_function *function, u64 site)
{
	u64 key = (mix((uintptr_t)parent, 64) ^ (uintptr_t)function) + site;

	return &tree->buckets[mix(key, tree->bucket_bits)];
}

static void index_node(struct call_tree *tree, struct call_node *node)
{
	struct call_node **bucket = bucket_of(tree, node->parent, node->function, node->site);

	node->chain = *bucket;
	*bucket = node;
}

static void unindex_node(struct call_tree *tree, const struct call_node *node)
{
	struct call_node **link = bucket_of(tree, node->parent, node->function, node->site);

	while (*link != node)
		link = &(*link)->chain;
	*link = node->chain;
}

static void grow_index(struct call_tree *tree)
{
	struct call_node **old = tree->buckets;
	size_t old_count = BIT(tree->bucket_bits);

	tree->bucket_bits += 2;
	tree->buckets = xcalloc(BIT(tree->bucket_bits), sizeof(*old));
	for (size_t i = 0; i < old_count; i++) {
		for (struct call_node *node; (node = old[i]); index_node(tree, node))
			old[i] = node->chain;
	}
	free(old);
}

static struct call_node *add_node(struct call_tree *tree, struct call_node *parent,
				  struct stack_function *function, u64 site)
{
	struct call_node *node = tree->unused;

	if (node)
		tree->unused = node->sibling;
	else
		node = arena_new(&tree->arena, struct call_node);
	*node = (struct call_node){ .function = function, .site = site };
	link_node(parent, node);
	if (++tree->count > BIT(tree->bucket_bits - 1))
		grow_index(tree);
	return node;
}

/* Clearing the parent ensures that a stale @first or @next pointer cannot match this node. */
static void free_node(struct call_tree *tree, struct call_node *node)
{
	*node = (struct call_node){ .sibling = tree->unused };
	tree->unused = node;
	tree->count--;
}

static struct call_node *find_child(const struct call_tree *tree, const struct call_node *parent,
				    const struct stack_function *function, u64 site)
{
	struct call_node *node = *bucket_of(tree, parent, function, site);

	while (node && !call_node_is(node, parent, function, site))
		node = node->chain;
	return node;
}

struct call_node *call_tree_child(struct call_tree *tree, struct call_node *parent,
				  struct stack_function *function, u64 site)
{
	struct call_node *node = find_child(tree, parent, function, site);

	if (!node) {
		node = add_node(tree, parent, function, site);
		index_node(tree, node);
	}
	return node;
}

struct call_node *call_tree_open(struct call_tree *tree, struct stack_function *function)
{
	struct call_node *node = add_node(tree, &tree->open, function, 0);

	node->link = &tree->open.child;
	if (node->sibling)
		node->sibling->link = &node->sibling;
	return node;
}

/* Moves @node's children to the front of the list @rest, and sets their parent to @parent. */
static struct call_node *take_children(struct call_tree *tree, struct call_node *node,
				       struct call_node *parent, struct call_node *rest)
{
	for (struct call_node *child; (child = node->child); rest = child) {
		unindex_node(tree, child);
		node->child = child->sibling;
		child->parent = parent;
		child->sibling = rest;
	}
	return rest;
}

/*
 * Merges each node of @list into its parent's children. With @rename, it also visits all their
 * descendants, to replace each function by its @whole.
 */
static void merge(struct call_tree *tree, struct call_node *list, bool rename)
{
	for (struct call_node *node, *existing; (node = list);) {
		list = node->sibling;
		if (node->function->uncounted)
			node->calls = 0;
		node->function = node->function->whole;
		existing = find_child(tree, node->parent, node->function, node->site);
		if (existing || rename)
			list = take_children(tree, node, existing ?: node, list);
		if (!existing) {
			link_node(node->parent, node);
			index_node(tree, node);
			continue;
		}
		existing->self += node->self;
		existing->calls += node->calls;
		existing->dropped += node->dropped;
		free_node(tree, node);
	}
}

void call_tree_graft(struct call_tree *tree, struct call_node *parent, struct call_node *node,
		     u64 site)
{
	*node->link = node->sibling;
	if (node->sibling)
		node->sibling->link = node->link;
	node->parent = parent;
	node->sibling = NULL;
	node->site = site;
	merge(tree, node, false);
}

static unsigned int cost_class(const struct call_node *node)
{
	return node->total ? 64 - __builtin_clzll(node->total) : 0;
}

/* Computes the totals, and counts the nodes that could be dropped in each cost class. */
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
	return table_get(&tree->arcs, &(struct arc){ .caller = node->parent->function,
						     .callee = node->function,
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
	if (!node->function->open) {
		arc->outer += node->total;
		node->function->total += node->total;
		node->function->outer_calls += node->calls;
	}
}

/* Adds the nodes whose cost class is below @class to the totals of their functions and arcs. */
static void account(struct call_tree *tree, struct call_node *root, unsigned int class)
{
	struct call_walk walk = CALL_WALK(root);

	while (call_walk_next(&walk, true)) {
		struct arc *arc = arc_of(tree, walk.node);

		if (!walk.leaving && is_below(walk.node, class))
			credit(walk.node, arc);
		arc->open += walk.leaving ? -1 : 1;
		walk.node->function->open += walk.leaving ? -1 : 1;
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
		unindex_node(tree, node);
		free_node(tree, node);
	}
}

/* Keeps the children of @root, because those of the open root are held by stacks. */
static void drop(struct call_tree *tree, struct call_node *root, unsigned int class)
{
	struct call_walk walk = CALL_WALK(root);

	account(tree, root, class);
	while (call_walk_next(&walk, true))
		if (walk.leaving)
			drop_children(tree, walk.node, class);
}

void call_tree_prune(struct call_tree *tree)
{
	size_t classes[COST_CLASSES] = { 0 }, to_drop = 0;
	unsigned int class = 0;

	add_up(&tree->root, classes);
	add_up(&tree->open, classes);
	while (class < COST_CLASSES && to_drop < tree->count / 2)
		to_drop += classes[class ++];
	drop(tree, &tree->root, class);
	drop_children(tree, &tree->root, class);
	drop(tree, &tree->open, class);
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

static int cheapest_first(const void *left, const void *right)
{
	const struct call_node *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->total, b->total)					  ?:
		       strcmp(b->function->image->name, a->function->image->name) ?:
		       compare(b->function->start, a->function->start)		  ?:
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
	merge(tree, take_children(tree, &tree->root, &tree->root, NULL), true);
	add_up(&tree->root, classes);
	account(tree, &tree->root, COST_CLASSES);
	sort_children(&tree->root);
	while (call_walk_next(&walk, true))
		if (!walk.leaving)
			sort_children(walk.node);
}
