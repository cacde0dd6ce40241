// SPDX-License-Identifier: MIT
#include "output/export/folded.h"

#include "output/export/export.h"
#include "output/printer.h"

/* Each line repeats its callers, so the output grows with the square of the depth. */
#define DEPTH_MAX 1000
#define NOT_KEPT "[other calls]"

struct folded_stack {
	const struct folded_stack *caller;
	const struct name *name;
	u64 weight;
	size_t depth;
};

/* The text of the last stack that was written, most of which the next one repeats. */
struct line {
	VEC(char) text;
	size_t depth;
	const struct folded_stack *stacks[DEPTH_MAX + 1];
	size_t ends[DEPTH_MAX + 1];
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
		table_get(&folded->stacks, &(struct folded_stack){ caller, name, 0, 0 });

	stack->weight += weight;
	stack->depth = caller ? caller->depth + 1 : 0;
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
	const struct name **names __free(memory) = xcalloc(calls->list.count, sizeof(*names));
	struct call_walk walk = CALL_WALK(&calls->tree);

	add_rest(folded, NULL, calls->tree.root.dropped);
	while (call_walk_next(&walk, walk.depth + 1 < DEPTH_MAX)) {
		const struct call_node *node = walk.node;
		size_t depth = walk.depth + 1;
		const struct name **name;

		if (walk.leaving || !node->total)
			continue;
		name = &names[node->function->flat - calls->functions->list.at];
		*name = *name ?: name_table_function(&folded->names, node->function->flat);
		path[depth] = add(folded, path[depth - 1], *name, node->self);
		add_rest(folded, path[depth],
			 depth < DEPTH_MAX ? node->dropped : node->total - node->self);
	}
}

/*
 * The format has no escape. Rust's array types have semicolons, and a number after a space would
 * be read as the first weight of a differential graph.
 */
static void add_name(struct line *line, const char *name)
{
	size_t length = strlen(name);
	char *to = memcpy(vec_reserve(&line->text, length), name, length);

	for (const char *at = name; (at = strpbrk(at, "; ")); at++)
		if (*at == ';' || !at[1 + strspn(at + 1, "0123456789.")])
			to[at - name] = *at == ';' ? ':' : '_';
	line->text.count += length;
}

/* It recurses at most DEPTH_MAX deep. */
static void set_line(struct line *line, const struct folded_stack *stack)
{
	if (stack->depth < line->depth && line->stacks[stack->depth] == stack) {
		line->text.count = line->ends[stack->depth];
	} else {
		line->text.count = 0;
		if (stack->caller) {
			set_line(line, stack->caller);
			vec_push(&line->text, ';');
		}
		add_name(line, stack->name->text);
		line->stacks[stack->depth] = stack;
		line->ends[stack->depth] = line->text.count;
	}
	line->depth = stack->depth + 1;
}

void folded_write(FILE *out, const struct folded *folded)
{
	struct printer *printer __free(memory) = xnew(struct printer);
	const struct folded_stack *stack;
	struct line line = { 0 };

	printer_init(printer, out);
	table_for_each(stack, &folded->stacks) {
		char *at;

		if (!stack->weight)
			continue;
		set_line(&line, stack);
		at = put_text(printer, printer_room(printer), line.text.at, line.text.count);
		*at++ = ' ';
		printer_end_line(printer, put_decimal(at, stack->weight));
	}
	printer_flush(printer);
	vec_free(&line.text);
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
