// SPDX-License-Identifier: MIT
#include "output/export/folded.h"

#include "output/export/export.h"

/* Each line repeats its callers, so the output grows with the square of the depth. */
#define DEPTH_MAX 1000
#define NOT_KEPT "[other calls]"

struct folded_stack {
	const struct folded_stack *caller;
	const struct name *name;
	u64 weight;
};

void folded_init(struct folded *folded)
{
	name_table_init(&folded->names);
	folded->stacks = TABLE(struct folded_stack, name);
}

void folded_free(struct folded *folded)
{
	name_table_free(&folded->names);
	table_clear(&folded->stacks);
}

static const struct folded_stack *add(struct folded *folded, const struct folded_stack *caller,
				      const struct name *name, u64 weight)
{
	struct folded_stack *stack =
		table_get(&folded->stacks, &(struct folded_stack){ caller, name, 0 });

	stack->weight += weight;
	return stack;
}

static void add_rest(struct folded *folded, const struct folded_stack *caller, u64 weight)
{
	if (weight)
		add(folded, caller, name_table_get(&folded->names, NOT_KEPT), weight);
}

void folded_add(void *context, const struct calls *calls)
{
	struct folded *folded = context;
	const struct folded_stack *path[DEPTH_MAX + 1] = { NULL };
	struct call_walk walk = CALL_WALK(&calls->tree.root);

	add_rest(folded, NULL, calls->tree.root.dropped);
	while (call_walk_next(&walk, walk.depth + 1 < DEPTH_MAX)) {
		const struct call_node *node = walk.node;
		size_t depth = walk.depth + 1;

		if (walk.leaving || !node->total)
			continue;
		path[depth] =
			add(folded, path[depth - 1],
			    name_table_function(&folded->names, node->function->flat), node->self);
		add_rest(folded, path[depth],
			 depth < DEPTH_MAX ? node->dropped : node->total - node->self);
	}
}

/*
 * The format has no escape. Rust's array types have semicolons, and a number after a space would
 * be read as the first weight of a differential graph.
 */
static void write_name(FILE *out, const char *name)
{
	for (const char *at = name; *at; at++) {
		bool before_number = *at == ' ' && !at[1 + strspn(at + 1, "0123456789.")];

		fputc_unlocked(*at == ';' ? ':' : before_number ? '_' : *at, out);
	}
}

/* It recurses at most DEPTH_MAX deep. */
static void write_frames(FILE *out, const struct folded_stack *stack)
{
	if (stack->caller) {
		write_frames(out, stack->caller);
		fputc_unlocked(';', out);
	}
	write_name(out, stack->name->text);
}

void folded_write(FILE *out, const struct folded *folded)
{
	const struct folded_stack *stack;

	table_for_each(stack, &folded->stacks) {
		if (!stack->weight)
			continue;
		write_frames(out, stack);
		fprintf(out, " %" PRIu64 "\n", stack->weight);
	}
}

int folded_export(struct export_job *job, struct error *err)
{
	struct folded folded;
	int ret;

	folded_init(&folded);
	ret = export_calls(job, false, folded_add, &folded, err);
	if (ret > 0)
		folded_write(job->out, &folded);
	folded_free(&folded);
	return ret;
}
