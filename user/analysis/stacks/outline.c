// SPDX-License-Identifier: MIT
#include "analysis/stacks/outline.h"

struct outline_node {
	struct outline_node *parent;
	const struct stack_function *function;
	struct outline_row row;
	size_t index; /* a caller's is lower than its callees' */
	struct outline_node *child, *sibling;
};

struct builder {
	const struct calls *calls;
	const struct outline_options *options;
	struct table nodes;
	struct outline_node root;
	bool folded;
};

/* Returns the node that a call from @caller counts in, or NULL if that is above the tops. */
static struct outline_node *node_for(struct builder *builder, struct outline_node *caller,
				     const struct call_node *call)
{
	const struct table *tops = builder->options->tops;
	struct outline_node *node = builder->options->unfolded ? NULL : caller;

	if (!caller && tops && !table_find(tops, &call->function->flat))
		return NULL;
	while (node && node->function != call->function)
		node = node->parent;
	if (node) {
		node->row.recursive += builder->calls->sampled ? 0 : call->calls;
		builder->folded = true;
		return node;
	}
	node = table_get(&builder->nodes,
			 &(struct outline_node){ .parent = caller ?: &builder->root,
						 .function = call->function });
	node->index = node->index ?: builder->nodes.entries.count;
	return node;
}

/* Gives each node only what none of its callees has, so that a folded call takes its cost along. */
static void add_own_costs(struct builder *builder)
{
	VEC(struct outline_node *) path __free(vec) = { 0 };
	struct call_walk walk = CALL_WALK(&builder->calls->tree);

	while (call_walk_next(&walk, walk.node && walk.node->total)) {
		const struct call_node *call = walk.node;
		struct outline_node *caller =
					    walk.depth ? *vec_grow_to(&path, walk.depth - 1) : NULL,
				    *node;

		if (walk.leaving || !call->total)
			continue;
		node = *vec_grow_to(&path, walk.depth) = node_for(builder, caller, call);
		if (!node)
			continue;
		node->row.self += call->self;
		node->row.total += call->total;
		node->row.calls += call->calls;
		if (caller)
			caller->row.total -= call->total;
		if (caller && builder->calls->sampled)
			caller->row.calls -= call->calls;
	}
}

static int cheapest_first(const void *left, const void *right)
{
	const struct outline_node *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->row.total, b->row.total) ?: compare(b->index, a->index);
}

static void link_nodes(struct builder *builder)
{
	typeof(builder->nodes.entries) *nodes = &builder->nodes.entries;
	VEC(struct outline_node *) shown __free(vec) = { 0 };
	struct outline_node *node;

	for (size_t i = nodes->count; i--;) {
		node = nodes->at[i];
		node->parent->row.total += node->row.total;
		node->parent->row.calls += builder->calls->sampled ? node->row.calls : 0;
	}
	table_for_each(node, &builder->nodes)
		if (100.0 * node->row.total >=
		    builder->options->least_share * builder->root.row.total)
			vec_push(&shown, node);
	vec_sort(&shown, cheapest_first);
	vec_for_each(each, &shown) {
		(*each)->sibling = (*each)->parent->child;
		(*each)->parent->child = *each;
	}
}

struct outline outline_of(const struct calls *calls, const struct outline_options *options)
{
	struct builder builder = { calls, options, .nodes = TABLE(struct outline_node, function) };
	struct outline outline = { 0 };

	add_own_costs(&builder);
	link_nodes(&builder);
	for (struct outline_node *node = builder.root.child; node;) {
		node->row.function = node->function;
		node->row.depth = node->parent == &builder.root ? 0 : node->parent->row.depth + 1;
		vec_push(&outline.rows, node->row);
		if (node->child) {
			node = node->child;
			continue;
		}
		while (node->parent && !node->sibling)
			node = node->parent;
		node = node->sibling;
	}
	outline.folded = builder.folded;
	table_clear(&builder.nodes);
	return outline;
}
