// SPDX-License-Identifier: MIT
#include "analysis/stacks/breakdown.h"

#define PARTS_MAX 500000

/*
 * A call path below a watched function. Later calls reuse it, so it holds the figures of one call.
 */
struct path_node {
	struct path_node *parent;
	const struct stack_function *function;
	u64 call; /* the number of the call that the figures are for */
	struct path_node *child, *sibling;
	struct breakdown_row spent;
};

struct open_path_node {
	struct path_node *part; /* NULL if it is not kept */
	u64 first;
	enum time_use use;
};

/* One thread's frames, from the watched function inwards. */
struct watched_stack {
	VEC(struct open_path_node) path;
	struct time_split time, before_break;
	bool abridged;
};

struct function_watch {
	const char *name; /* NULL if it is by @address */
	u64 address;
	struct table match_cache;
	VEC(struct watched_stack) thread_stacks; /* by thread */
};

struct function_match {
	const struct stack_function *function;
	bool checked, matches;
};

void breakdowns_init(struct breakdowns *breakdowns)
{
	*breakdowns = (struct breakdowns){ .parts = TABLE(struct path_node, function),
					   .slowest = TABLE(struct breakdown, key),
					   .latest = TABLE(struct breakdown, key) };
}

static bool is_watched(struct breakdowns *breakdowns, struct function_watch *watch,
		       const struct frame *frame)
{
	const struct symbol *symbol = frame->function->symbol;
	struct function_match *match;

	if (!watch->name)
		return symbol &&
		       watch->address - frame->bias - symbol->start < symbol->end - symbol->start;
	match = table_get(&watch->match_cache, &frame->function);
	if (!match->checked)
		match->matches = stack_function_matches(&breakdowns->stacks->calls.stack_functions,
							frame->function, watch->name);
	match->checked = true;
	return match->matches;
}

/* Roots are reused, so memory grows with the number of concurrent calls and not of all calls. */
static struct path_node *begin_root(struct breakdowns *breakdowns,
				    const struct stack_function *function)
{
	struct path_node *root =
		breakdowns->spare_roots.count ?
			breakdowns->spare_roots.at[--breakdowns->spare_roots.count] :
			arena_new(&breakdowns->parts.arena, struct path_node);

	*root = (struct path_node){ .call = ++breakdowns->calls, .spent.function = function };
	return root;
}

static struct path_node *part_below(struct breakdowns *breakdowns, struct path_node *parent,
				    const struct stack_function *function)
{
	struct path_node key = { .parent = parent, .function = function };
	struct path_node *part = breakdowns->parts.entries.count < PARTS_MAX ?
					 table_get(&breakdowns->parts, &key) :
					 table_find(&breakdowns->parts, &key);

	if (part && part->call != parent->call) {
		*part = key;
		part->call = parent->call;
		part->sibling = parent->child;
		part->spent = (struct breakdown_row){ .function = function,
						      .depth = parent->spent.depth + 1 };
		parent->child = part;
	}
	return part;
}

static void enter(struct breakdowns *breakdowns, struct watched_stack *stack,
		  const struct stack_thread *thread)
{
	const struct stack_function *function = vec_last(&thread->frames)->function;
	struct path_node *parent = stack->path.count ? vec_last(&stack->path)->part : NULL,
			 *part = NULL;
	enum time_use outer = stack->path.count ? vec_last(&stack->path)->use : TIME_USER;

	if (stack->path.count)
		time_split_advance(&stack->time, outer, thread->now);
	else
		time_split_begin(&stack->time, thread->now);
	if (!stack->path.count) {
		part = begin_root(breakdowns, function);
		stack->abridged = false;
	} else if (parent && parent->spent.depth < BREAKDOWN_DEPTH_MAX) {
		part = part_below(breakdowns, parent, function);
		stack->abridged |= !part;
	}
	vec_push(&stack->path, (struct open_path_node){ part, thread->instructions,
							time_use_of_entry(thread, outer) });
}

static void take_entry(void *context, const struct stack_thread *thread)
{
	struct breakdowns *breakdowns = context;

	vec_for_each(watch, &breakdowns->watches) {
		struct watched_stack *stack = vec_grow_to(&watch->thread_stacks, thread->index);

		if (stack->path.count || is_watched(breakdowns, watch, vec_last(&thread->frames)))
			enter(breakdowns, stack, thread);
	}
}

static bool is_share(u64 part, u64 whole)
{
	return part && 100.0 * part >= (double)BREAKDOWN_PERCENT_MIN * whole;
}

static int most_expensive_first(const void *left, const void *right)
{
	const struct breakdown_row *a = &(*(struct path_node *const *)left)->spent;
	const struct breakdown_row *b = &(*(struct path_node *const *)right)->spent;

	return compare(b->duration, a->duration) ?: compare(b->instructions, a->instructions);
}

/* It recurses at most BREAKDOWN_DEPTH_MAX deep. */
static void add_rows(struct breakdown *breakdown, const struct path_node *part,
		     const struct breakdown_row *whole)
{
	VEC(struct path_node *) shown = { 0 };

	vec_push(&breakdown->rows, part->spent);
	for (struct path_node *child = part->child; child; child = child->sibling)
		if (is_share(child->spent.instructions, whole->instructions) ||
		    is_share(child->spent.duration, whole->duration))
			vec_push(&shown, child);
	vec_sort(&shown, most_expensive_first);
	vec_for_each(child, &shown)
		add_rows(breakdown, *child, whole);
	vec_free(&shown);
}

static bool is_slowest(const struct stack_function *function, const struct stack_thread *thread,
		       u64 start, u64 duration)
{
	return function->slowest.thread == thread && function->slowest.start == start &&
	       function->slowest.bound == duration + 1;
}

/* Returns where to store this call, or NULL. Of equally slow calls, the first one is kept. */
static struct breakdown *slot_for(struct breakdowns *breakdowns, const struct function_watch *watch,
				  const struct slice *slice, u64 first)
{
	if (!watch->name && breakdowns->wanted.thread == slice->thread &&
	    breakdowns->wanted.instructions < first)
		return NULL;
	if (!watch->name)
		return table_get(&breakdowns->latest, &slice->thread);
	if (slice->cut ||
	    !is_slowest(slice->function, slice->thread, slice->start, slice->end - slice->start))
		return NULL;
	return table_get(&breakdowns->slowest, &slice->function);
}

static void leave(struct breakdowns *breakdowns, const struct function_watch *watch,
		  struct watched_stack *stack, const struct slice *slice)
{
	struct open_path_node open = stack->path.at[--stack->path.count];
	struct breakdown *breakdown;

	time_split_advance(&stack->time, open.use, slice->end);
	if (!open.part)
		return;
	open.part->spent.calls += slice->counted;
	open.part->spent.instructions += slice->thread->instructions - open.first;
	open.part->spent.duration += slice->end - slice->start;
	if (stack->path.count)
		return;
	breakdown = slot_for(breakdowns, watch, slice, open.first);
	if (breakdown) {
		breakdown->rows.count = 0;
		breakdown->first = open.first;
		breakdown->start = slice->start;
		breakdown->thread = slice->thread;
		breakdown->stacks = breakdowns->stacks;
		/* A gap in the last break has cut the call off before it. */
		breakdown->time =
			stack->time.counted > slice->end ? stack->before_break : stack->time;
		breakdown->abridged = stack->abridged;
		add_rows(breakdown, open.part, &open.part->spent);
	}
	vec_push(&breakdowns->spare_roots, open.part);
}

static void take_slice(void *context, const struct slice *slice, size_t count __maybe_unused)
{
	struct breakdowns *breakdowns = context;

	vec_for_each(watch, &breakdowns->watches) {
		struct watched_stack *stack =
			vec_grow_to(&watch->thread_stacks, slice->thread->index);

		if (stack->path.count && slice->announced)
			leave(breakdowns, watch, stack, slice);
	}
}

static void take_break(void *context, const struct stack_thread *thread, u64 until)
{
	struct breakdowns *breakdowns = context;

	vec_for_each(watch, &breakdowns->watches) {
		struct watched_stack *stack = vec_grow_to(&watch->thread_stacks, thread->index);

		if (!stack->path.count)
			continue;
		time_split_advance(&stack->time, vec_last(&stack->path)->use, thread->now);
		stack->before_break = stack->time;
		time_split_break(&stack->time, vec_last(&stack->path)->use, thread, until,
				 breakdowns->stacks->calls.filtered);
	}
}

static void take_wait(void *context, const struct stack_thread *thread, const struct wait *wait)
{
	vec_for_each(watch, &((struct breakdowns *)context)->watches) {
		struct watched_stack *stack = vec_grow_to(&watch->thread_stacks, thread->index);

		if (stack->path.count)
			time_split_wait(&stack->time, thread, wait);
	}
}

void breakdowns_watch(struct breakdowns *breakdowns, struct stacks *stacks, const char *name,
		      u64 address)
{
	breakdowns->stacks = stacks;
	vec_push(&breakdowns->watches,
		 (struct function_watch){ name, address,
					  .match_cache = TABLE(struct function_match, function) });
	if (breakdowns->watches.count == 1)
		stacks_listen(stacks, (struct stack_listener){
					      take_entry, take_slice, .context = breakdowns,
					      .take_break = take_break, .take_wait = take_wait });
}

const struct breakdown *breakdown_of_slowest(const struct breakdowns *breakdowns,
					     const struct stack_function *function)
{
	const struct breakdown *call = table_find(&breakdowns->slowest, &function);

	return call && is_slowest(function, call->thread, call->start, call->rows.at->duration) ?
		       call :
		       NULL;
}

const struct breakdown *breakdown_at(const struct breakdowns *breakdowns,
				     const struct stack_thread *thread, u64 instructions)
{
	const struct breakdown *call = table_find(&breakdowns->latest, &thread);

	return call && instructions - call->first <= call->rows.at->instructions ? call : NULL;
}

static void free_kept(struct table *table)
{
	struct breakdown *kept;

	table_for_each(kept, table)
		vec_free(&kept->rows);
	table_clear(table);
}

void breakdowns_free(struct breakdowns *breakdowns)
{
	vec_for_each(watch, &breakdowns->watches) {
		vec_for_each(stack, &watch->thread_stacks)
			vec_free(&stack->path);
		vec_free(&watch->thread_stacks);
		table_clear(&watch->match_cache);
	}
	vec_free(&breakdowns->watches);
	vec_free(&breakdowns->spare_roots);
	table_clear(&breakdowns->parts);
	free_kept(&breakdowns->slowest);
	free_kept(&breakdowns->latest);
}
