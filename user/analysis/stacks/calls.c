// SPDX-License-Identifier: MIT
#include "analysis/stacks/calls.h"

#include <stdio.h>

#include "base/figures.h"

typedef VEC(const struct function *) function_list_t;

struct chain_link {
	const struct sample_frame *frame;
	struct call_node *node;
};

void calls_init(struct calls *calls)
{
	*calls = (struct calls){ 0 };
	stack_functions_init(&calls->stack_functions);
	call_tree_init(&calls->tree);
}

void calls_free(struct calls *calls)
{
	vec_free(&calls->holds);
	vec_free(&calls->list);
	vec_free(&calls->by_caller);
	vec_free(&calls->by_callee);
	call_tree_free(&calls->tree);
	stack_functions_free(&calls->stack_functions);
}

u32 stack_function_untimed(const struct stack_function *function)
{
	if (!stack_function_has_untimed_calls(function))
		return 0;
	return (function->untimed | function->entered_unseen << UNTIMED_START) ?:
										 BIT(UNTIMED_OTHER);
}

const struct untimed_text *untimed_text(enum untimed reason)
{
	static const struct untimed_text texts[UNTIMED_COUNT] = {
		[UNTIMED_START] = { "start-unseen", "began before the trace, or in a gap" },
		[UNTIMED_GAP] = { "gap", "spans a gap, or code that was not traced" },
		[UNTIMED_END] = { "unfinished", "had not returned when its trace ended" },
		[UNTIMED_JUMP] = { "left-filter",
				   "ends in a tail call out of the filter: give --filter that callee too" },
		[UNTIMED_SELECTION] = { "selection", "is partly outside the selection" },
		[UNTIMED_OTHER] = { "uncertain",
				    "cannot be matched with its end, as with some coroutines and exceptions" },
	};

	return &texts[reason];
}

const char *time_unit_name(enum time_unit unit)
{
	static const char *const names[] = { [UNIT_INSTRUCTIONS] = "instructions",
					     [UNIT_NANOSECONDS] = "ns",
					     [UNIT_TICKS] = "ticks" };

	return names[unit];
}

static struct call_node *node_of(struct calls *calls, struct table *links,
				 const struct sample_frame *frame)
{
	const struct sample_frame *caller = frame->caller;
	struct call_node *parent = &calls->tree.root;
	struct stack_function *function =
		stack_functions_get(&calls->stack_functions, frame->mapping->image,
				    mapping_offset(frame->mapping, frame->address), frame->address);
	u64 site = 0;

	if (caller)
		parent = ((struct chain_link *)table_get(links, &caller))->node;
	if (caller && calls->by_site)
		site = mapping_offset(caller->mapping, caller->address) + 1;
	return call_tree_child(&calls->tree, parent, function, site);
}

void calls_add_samples(struct calls *calls, const struct samples *samples)
{
	struct table links = TABLE(struct chain_link, frame);

	calls->sampled = true;
	calls->tree.flat = false;
	vec_for_each(frame, &samples->frames) {
		struct call_node *node = node_of(calls, &links, *frame);

		if (samples->has_chains)
			((struct chain_link *)table_get(&links, frame))->node = node;
		node->self += (*frame)->self.period;
		for (; node && (*frame)->self.count; node = node->parent)
			node->calls += (*frame)->self.count;
	}
	table_clear(&links);
}

static int place_order(const struct function *function, const struct image *image, u64 offset)
{
	return compare((uintptr_t)function->binary->image, (uintptr_t)image) ?:
		       compare(function->start, offset);
}

static int function_order(const void *left, const void *right)
{
	const struct function *a = *(void *const *)left, *b = *(void *const *)right;

	return place_order(a, b->binary->image, b->start);
}

static struct stack_function *stack_function_of(struct calls *calls, const struct function *flat)
{
	return stack_functions_get(&calls->stack_functions, flat->binary->image, flat->start,
				   flat->runtime);
}

static bool is_unnamed_in(const function_list_t *sorted, size_t index, const struct image *image)
{
	return index < sorted->count && sorted->at[index]->binary->image == image &&
	       !sorted->at[index]->symbol;
}

static struct stack_function *find_whole(struct calls *calls, const function_list_t *sorted,
					 struct stack_function *part)
{
	const struct image *image = part->image;
	size_t after = vec_partition(sorted, flat, place_order(*flat, image, part->start) <= 0);

	if (is_unnamed_in(sorted, after - 1, image) &&
	    (part->start < sorted->at[after - 1]->end || !image->data))
		return stack_function_of(calls, sorted->at[after - 1]);
	if (image->data)
		return part;
	/* The functions of an image that is not available cannot be told apart. */
	return is_unnamed_in(sorted, after, image) ?
		       stack_function_of(calls, sorted->at[after]) :
		       stack_functions_get(&calls->stack_functions, image, 0, 0);
}

static void absorb(struct stack_function *whole, struct stack_function *part)
{
	whole->entered_unseen |= part->entered_unseen;
	whole->untimed |= part->untimed;
	whole->total += part->total;
	whole->outer_calls += part->outer_calls;
	part->total = 0;
	part->whole = whole;
}

/* In code without symbols, an apparent call may have been a jump into the middle of a function. */
static void forget_calls(struct stack_function *function)
{
	function->uncounted = true;
	function->outer_calls = 0;
	durations_free(&function->durations);
}

static void join_parts(struct calls *calls, const struct functions *functions)
{
	function_list_t sorted = { 0 };
	struct stack_function *function, *whole;

	vec_for_each(flat, &functions->list) {
		vec_push(&sorted, flat);
		if (!calls->sampled && !flat->symbol && !flat->calls)
			forget_calls(stack_function_of(calls, flat));
	}
	vec_sort(&sorted, function_order);
	table_for_each(function, &calls->stack_functions.table) {
		whole = function->symbol ? function : find_whole(calls, &sorted, function);
		if (whole == function)
			continue;
		if (!calls->sampled)
			forget_calls(function);
		absorb(whole, function);
	}
	vec_free(&sorted);
}

static int most_expensive_first(const void *left, const void *right)
{
	const struct stack_function *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(b->total, a->total)		      ?:
		       strcmp(a->image->name, b->image->name) ?:
								compare(a->start, b->start);
}

static void list_functions(struct calls *calls, struct functions *functions)
{
	VEC(struct stack_function *) callers = { 0 };
	struct stack_function *function;

	vec_for_each(flat, &functions->list)
		stack_function_of(calls, flat)->flat = flat;
	table_for_each(function, &calls->stack_functions.table)
		if (function->total && !function->flat)
			vec_push(&callers, function);
	vec_sort(&callers, most_expensive_first);
	vec_for_each(caller, &callers)
		vec_push(&functions->list,
			 function_make(binaries_get(&functions->binaries, (*caller)->image),
				       (*caller)->symbol, (*caller)->start, (*caller)->runtime));
	vec_free(&callers);
	vec_for_each(flat, &functions->list) {
		function = stack_function_of(calls, flat);
		function->flat = flat;
		/* A jump between functions with no symbols may have gone unnoticed. */
		function->total = min(function->total, calls->tree.root.total);
		function->total = max(function->total, stack_function_self(calls, function));
		if (function->slowest.caller)
			function->slowest.caller = function->slowest.caller->whole;
		vec_push(&calls->list, function);
	}
}

static int caller_order(const void *left, const void *right)
{
	const struct arc *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->caller->flat, b->caller->flat)	 ?:
		       compare(b->total, a->total)		 ?:
		       compare(a->callee->flat, b->callee->flat) ?:
								   compare(a->site, b->site);
}

static int callee_order(const void *left, const void *right)
{
	const struct arc *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->callee->flat, b->callee->flat) ?:
		       compare(b->total, a->total)	 ?:
							   caller_order(left, right);
}

static void list_arcs(struct calls *calls)
{
	const struct arc *arc;

	table_for_each(arc, &calls->tree.arcs) {
		if (!arc->caller || !arc->total || !arc->caller->flat || !arc->callee->flat)
			continue;
		vec_push(&calls->by_caller, arc);
		vec_push(&calls->by_callee, arc);
	}
	vec_sort(&calls->by_caller, caller_order);
	vec_sort(&calls->by_callee, callee_order);
}

void calls_finish(struct calls *calls, struct functions *functions)
{
	calls->functions = functions;
	join_parts(calls, functions);
	call_tree_finish(&calls->tree);
	list_functions(calls, functions);
	list_arcs(calls);
}

struct arc_slice calls_arcs(const struct calls *calls, const struct stack_function *function,
			    bool callers)
{
	const arcs_t *arcs = callers ? &calls->by_callee : &calls->by_caller;
	size_t first = vec_partition(arcs, arc, arc_end(*arc, !callers)->flat < function->flat);
	size_t end = vec_partition(arcs, arc, arc_end(*arc, !callers)->flat <= function->flat);

	return (struct arc_slice){ end ? arcs->at + first : NULL, end - first };
}

u64 calls_trace_time(const struct calls *calls, u64 time)
{
	size_t before = vec_partition(&calls->holds, hold, hold->time <= time);

	return time + (before ? calls->holds.at[before - 1].total : 0);
}

const char *calls_time_text(const struct calls *calls, u64 time, char text[TIME_TEXT_MAX])
{
	time = calls_trace_time(calls, time);
	if (calls->unit == UNIT_NANOSECONDS)
		snprintf(text, TIME_TEXT_MAX, SECONDS_FORMAT, SECONDS_OF(time));
	else
		snprintf(text, TIME_TEXT_MAX, "%" PRIu64, time);
	return text;
}

char *stack_function_title(const struct stack_function *function)
{
	const struct function *flat = function->whole->flat;

	return flat ? function_title(flat, function->image->name) : xstrdup(UNKNOWN_NAME);
}
