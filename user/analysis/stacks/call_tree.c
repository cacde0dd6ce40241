// SPDX-License-Identifier: MIT
#include "analysis/stacks/call_tree.h"

#define SLOT_BITS_FIRST 12
#define SLAB_SIZE (BIT(NODE_SLAB_BITS) * sizeof(struct call_node))

_Static_assert(sizeof(struct call_node) == CACHE_LINE, "a node fits one cache line");

struct node_slot {
	u32 hash;
	u32 number; /* zero if the slot is empty */
};

static size_t slots_size(unsigned int bits)
{
	return BIT(bits) * sizeof(struct node_slot);
}

void call_tree_init(struct call_tree *tree)
{
	*tree = (struct call_tree){ .arcs = TABLE(struct arc, site),
				    .limit = CALL_NODES_MAX,
				    .numbered = 1,
				    .slots = huge_alloc(slots_size(SLOT_BITS_FIRST)),
				    .slot_bits = SLOT_BITS_FIRST };
	vec_push(&tree->slabs, huge_alloc(SLAB_SIZE));
}

void call_tree_free(struct call_tree *tree)
{
	table_clear(&tree->arcs);
	vec_for_each(slab, &tree->slabs)
		huge_free(*slab, SLAB_SIZE);
	vec_free(&tree->slabs);
	if (tree->slots)
		huge_free(tree->slots, slots_size(tree->slot_bits));
}

static u32 hash_of(const struct call_node *parent, const struct stack_function *function, u32 site)
{
	return mix((mix((uintptr_t)parent, 64) ^ (uintptr_t)function) + site, 32);
}

static size_t home_of(const struct call_tree *tree, u32 hash)
{
	return hash >> (32 - tree->slot_bits);
}

static size_t next_slot(const struct call_tree *tree, size_t slot)
{
	return (slot + 1) & (BIT(tree->slot_bits) - 1);
}

static void fill_slot(struct call_tree *tree, struct node_slot slot)
{
	size_t i = home_of(tree, slot.hash);

	while (tree->slots[i].number)
		i = next_slot(tree, i);
	tree->slots[i] = slot;
}

static void grow_index(struct call_tree *tree)
{
	struct node_slot *old = tree->slots;
	unsigned int old_bits = tree->slot_bits;

	tree->slot_bits += 2;
	tree->slots = huge_alloc(slots_size(tree->slot_bits));
	for (size_t i = 0; i < BIT(old_bits); i++)
		if (old[i].number)
			fill_slot(tree, old[i]);
	huge_free(old, slots_size(old_bits));
}

static void link_node(struct call_tree *tree, struct call_node *node)
{
	node->sibling = node->parent->child;
	node->parent->child = node->number;
	fill_slot(tree, (struct node_slot){ hash_of(node->parent, node->function, node->site),
					    node->number });
}

/* Later entries move back, unless that would put them before their home slot. */
static void unindex_node(struct call_tree *tree, const struct call_node *node)
{
	const size_t mask = BIT(tree->slot_bits) - 1;
	size_t hole = home_of(tree, hash_of(node->parent, node->function, node->site));

	while (tree->slots[hole].number != node->number)
		hole = next_slot(tree, hole);
	for (size_t i = next_slot(tree, hole); tree->slots[i].number; i = next_slot(tree, i)) {
		if (((i - home_of(tree, tree->slots[i].hash)) & mask) >= ((i - hole) & mask)) {
			tree->slots[hole] = tree->slots[i];
			hole = i;
		}
	}
	tree->slots[hole].number = 0;
}

static struct call_node *new_node(struct call_tree *tree, struct call_node *parent,
				  struct stack_function *function, u32 site)
{
	u32 number = tree->unused ?: tree->numbered++;
	struct call_node *node;

	if (number >> NODE_SLAB_BITS == tree->slabs.count)
		vec_push(&tree->slabs, huge_alloc(SLAB_SIZE));
	node = call_tree_node(tree, number);
	if (tree->unused)
		tree->unused = node->sibling;
	__builtin_prefetch(tree->unused ? call_tree_node(tree, tree->unused) : node + 2, true);
	*node = (struct call_node){ parent, function, .site = site, .number = number };
	if (++tree->count > BIT(tree->slot_bits - 1))
		grow_index(tree);
	return node;
}

/* Clearing the parent ensures that a stale hint cannot match this node. */
static void free_node(struct call_tree *tree, struct call_node *node)
{
	u32 number = node->number;

	*node = (struct call_node){ .sibling = tree->unused };
	tree->unused = number;
	tree->count--;
}

struct call_node *call_tree_find(const struct call_tree *tree, const struct call_node *parent,
				 const struct stack_function *function, u32 site)
{
	u32 hash = hash_of(parent, function, site);

	for (size_t i = home_of(tree, hash); tree->slots[i].number; i = next_slot(tree, i)) {
		struct call_node *node = call_tree_node(tree, tree->slots[i].number);

		if (tree->slots[i].hash == hash && call_node_is(node, parent, function, site))
			return node;
	}
	return NULL;
}

struct call_node *call_tree_add(struct call_tree *tree, struct call_node *parent,
				struct stack_function *function, u32 site)
{
	struct call_node *node = new_node(tree, parent, function, site);

	link_node(tree, node);
	return node;
}

void call_tree_remove(struct call_tree *tree, struct call_node *node)
{
	unindex_node(tree, node);
	free_node(tree, node);
}

struct call_node *call_tree_open(struct call_tree *tree, struct stack_function *function)
{
	struct call_node *node = new_node(tree, &tree->open, function, 0);

	node->sibling = tree->open.child;
	if (node->sibling)
		call_tree_node(tree, node->sibling)->previous = node->number;
	tree->open.child = node->number;
	return node;
}

/* Moves @node's children to the front of the list @rest, and sets their parent to @parent. */
static u32 take_children(struct call_tree *tree, struct call_node *node, struct call_node *parent,
			 u32 rest)
{
	while (node->child) {
		struct call_node *child = call_tree_node(tree, node->child);

		unindex_node(tree, child);
		node->child = child->sibling;
		child->parent = parent;
		child->sibling = rest;
		rest = child->number;
	}
	return rest;
}

/* Merges each node of @list into its parent's children. */
static void merge(struct call_tree *tree, u32 list)
{
	while (list) {
		struct call_node *node = call_tree_node(tree, list), *existing;

		list = node->sibling;
		if (node->function->uncounted)
			node->calls = 0;
		node->function = node->function->whole;
		existing = call_tree_find(tree, node->parent, node->function, node->site);
		if (!existing) {
			link_node(tree, node);
			continue;
		}
		list = take_children(tree, node, existing, list);
		/* A function that is on the stack has been given the whole of the graft already. */
		if (!tree->flat || !existing->frames)
			existing->self += node->self;
		existing->calls += node->calls;
		existing->dropped += node->dropped;
		free_node(tree, node);
	}
}

/* Returns the list of @node and its children, with the parents that they have in a flat tree. */
static u32 flatten(struct call_tree *tree, struct call_node *node)
{
	struct call_node *context = node->function->symbol ? node->parent : node,
			 *top = node->parent;
	u32 children = take_children(tree, node, NULL, 0), list = 0;

	while (top->parent != &tree->open)
		top = top->parent;
	top->self += node->self;
	while (children) {
		struct call_node *child = call_tree_node(tree, children);

		children = child->sibling;
		child->parent = child->function->symbol ? top : context;
		if (child->parent == node) {
			link_node(tree, child);
		} else if (child->function == node->function) {
			free_node(tree, child);
		} else {
			child->sibling = list;
			list = child->number;
		}
	}
	if (node->function->symbol)
		node->parent = top;
	node->sibling = list;
	return node->number;
}

void call_tree_graft(struct call_tree *tree, struct call_node *parent, struct call_node *node,
		     u32 site)
{
	*(node->previous ? &call_tree_node(tree, node->previous)->sibling : &tree->open.child) =
		node->sibling;
	if (node->sibling)
		call_tree_node(tree, node->sibling)->previous = node->previous;
	node->parent = parent;
	node->sibling = 0;
	node->site = site;
	merge(tree, tree->flat && parent != &tree->root ? flatten(tree, node) : node->number);
}

/* Few nodes are affected, and reading them all in the order of memory is faster than a walk. */
void call_tree_join_parts(struct call_tree *tree)
{
	for (u32 number = 1; number < tree->numbered; number++) {
		struct call_node *node = call_tree_node(tree, number), *parent = node->parent;

		if (!parent)
			continue;
		if (node->function->uncounted)
			node->calls = 0;
		if (node->function->whole != node->function)
			merge(tree, take_children(tree, parent, parent, 0));
	}
}
