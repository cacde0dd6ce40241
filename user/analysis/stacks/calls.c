// SPDX-License-Identifier: MIT
#include "analysis/stacks/calls.h"

typedef VEC(const struct function *) function_list_t;

struct chain_link {
	const struct sample_frame *frame;
	struct call_node *node;
};

void calls_init(struct calls *calls)
{
	*calls = (struct calls){ 0 };
	routines_init(&calls->routines);
	call_tree_init(&calls->tree);
}

void calls_free(struct calls *calls)
{
	holds_free(&calls->holds);
	vec_free(&calls->list);
	vec_free(&calls->by_caller);
	vec_free(&calls->by_callee);
	call_tree_free(&calls->tree);
	routines_free(&calls->routines);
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
	struct chain_link *link = table_get(links, &frame);
	struct routine *routine =
		routines_get(&calls->routines, frame->mapping->image,
			     mapping_offset(frame->mapping, frame->address), frame->address);
	u64 site = 0;

	if (caller)
		parent = ((struct chain_link *)table_get(links, &caller))->node;
	if (caller && calls->by_site)
		site = mapping_offset(caller->mapping, caller->address) + 1;
	return link->node = call_tree_child(&calls->tree, parent, routine, site);
}

void calls_add_samples(struct calls *calls, const struct samples *samples)
{
	struct table links = TABLE(struct chain_link, frame);

	calls->sampled = true;
	vec_for_each(frame, &samples->frames) {
		struct call_node *node = node_of(calls, &links, *frame);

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

static struct routine *routine_of(struct calls *calls, const struct function *function)
{
	return routines_get(&calls->routines, function->binary->image, function->start,
			    function->runtime);
}

/* Nothing tells apart the functions of an image that is not to be had. */
static struct routine *unknown_in(struct calls *calls, const struct image *image)
{
	return routines_get(&calls->routines, image, 0, 0);
}

static bool is_unnamed_in(const function_list_t *sorted, size_t index, const struct image *image)
{
	return index < sorted->count && sorted->at[index]->binary->image == image &&
	       !sorted->at[index]->symbol;
}

static struct routine *find_whole(struct calls *calls, const function_list_t *sorted,
				  struct routine *part)
{
	const struct image *image = part->image;
	size_t after =
		vec_partition(sorted, function, place_order(*function, image, part->start) <= 0);

	if (is_unnamed_in(sorted, after - 1, image) &&
	    (part->start < sorted->at[after - 1]->end || !image->data))
		return routine_of(calls, sorted->at[after - 1]);
	if (image->data)
		return part;
	return is_unnamed_in(sorted, after, image) ? routine_of(calls, sorted->at[after]) :
						     unknown_in(calls, image);
}

static void absorb(struct routine *whole, struct routine *part)
{
	whole->entered_unseen |= part->entered_unseen;
	whole->total += part->total;
	whole->outer_calls += part->outer_calls;
	part->total = 0;
	part->whole = whole;
}

/* In code with no symbols, what seemed to be a call may only have been a jump into a function. */
static void forget_calls(struct routine *routine)
{
	routine->uncounted = true;
	routine->outer_calls = 0;
	durations_free(&routine->durations);
	routine->durations = (struct durations){ 0 };
}

static void join_parts(struct calls *calls, const struct functions *functions)
{
	function_list_t sorted = { 0 };
	struct routine *routine, *whole;

	vec_for_each(function, &functions->list) {
		vec_push(&sorted, function);
		if (!calls->sampled && !function->symbol && !function->calls)
			forget_calls(routine_of(calls, function));
	}
	vec_sort(&sorted, function_order);
	table_for_each(routine, &calls->routines.table) {
		whole = routine->symbol ? routine : find_whole(calls, &sorted, routine);
		if (whole == routine)
			continue;
		if (!calls->sampled)
			forget_calls(routine);
		absorb(whole, routine);
	}
	vec_free(&sorted);
}

static void add_function(struct functions *functions, const struct routine *routine)
{
	const struct binary *binary = binaries_get(&functions->binaries, routine->image);
	struct function function =
		function_make(binary, routine->symbol, routine->start, routine->runtime);

	if (!routine->symbol && !routine->image->data)
		strcpy(function.label, "[unknown]");
	vec_push(&functions->list, function);
}

static int dearest_first(const void *left, const void *right)
{
	const struct routine *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(b->total, a->total)		      ?:
		       strcmp(a->image->name, b->image->name) ?:
								compare(a->start, b->start);
}

static void list_routines(struct calls *calls, struct functions *functions)
{
	VEC(struct routine *) callers = { 0 };
	struct routine *routine;

	vec_for_each(function, &functions->list)
		routine_of(calls, function)->function = function;
	table_for_each(routine, &calls->routines.table)
		if (routine->total && !routine->function)
			vec_push(&callers, routine);
	vec_sort(&callers, dearest_first);
	vec_for_each(caller, &callers)
		add_function(functions, *caller);
	vec_free(&callers);
	vec_for_each(function, &functions->list) {
		routine = routine_of(calls, function);
		routine->function = function;
		/* A jump between functions with no symbols may have gone unnoticed. */
		routine->total = min(routine->total, calls->tree.root.total);
		routine->total = max(routine->total, routine_self(calls, routine));
		if (routine->slowest.caller)
			routine->slowest.caller = routine->slowest.caller->whole;
		vec_push(&calls->list, routine);
	}
}

static int caller_order(const void *left, const void *right)
{
	const struct arc *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->caller->function, b->caller->function)	 ?:
		       compare(b->total, a->total)			 ?:
		       compare(a->callee->function, b->callee->function) ?:
									   compare(a->site, b->site);
}

static int callee_order(const void *left, const void *right)
{
	const struct arc *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->callee->function, b->callee->function) ?:
		       compare(b->total, a->total)		 ?:
								   caller_order(left, right);
}

static void list_arcs(struct calls *calls)
{
	const struct arc *arc;

	table_for_each(arc, &calls->tree.arcs) {
		if (!arc->caller || !arc->total || !arc->caller->function || !arc->callee->function)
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
	list_routines(calls, functions);
	list_arcs(calls);
}

struct arc_slice calls_from(const struct calls *calls, const struct routine *caller)
{
	const arcs_t *arcs = &calls->by_caller;
	size_t first = vec_partition(arcs, arc, (*arc)->caller->function < caller->function);
	size_t end = vec_partition(arcs, arc, (*arc)->caller->function <= caller->function);

	return (struct arc_slice){ end ? arcs->at + first : NULL, end - first };
}

struct arc_slice calls_to(const struct calls *calls, const struct routine *callee)
{
	const arcs_t *arcs = &calls->by_callee;
	size_t first = vec_partition(arcs, arc, (*arc)->callee->function < callee->function);
	size_t end = vec_partition(arcs, arc, (*arc)->callee->function <= callee->function);

	return (struct arc_slice){ end ? arcs->at + first : NULL, end - first };
}
