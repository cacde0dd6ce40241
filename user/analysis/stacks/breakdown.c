// SPDX-License-Identifier: MIT
#include "analysis/stacks/breakdown.h"

#define PARTS_MAX 500000

/* A chain of calls below a root. It is kept for later calls, and has the figures of one. */
struct part {
	struct part *parent;
	const struct routine *routine;
	u64 call; /* the number of that one */
	struct part *child, *sibling;
	struct spending spent;
};

struct open_part {
	struct part *part; /* NULL if it is not kept */
	u64 first;
};

/* One thread's frames, from the watched one in. */
struct pursuit {
	VEC(struct open_part) path;
	bool abridged;
};

struct watch {
	const char *name; /* NULL if it is by @address */
	u64 address;
	struct table verdicts;
	VEC(struct pursuit) pursuits; /* by thread */
};

struct verdict {
	const struct routine *routine;
	bool judged, matches;
};

struct kept {
	uintptr_t key;
	struct breakdown breakdown;
};

void breakdowns_init(struct breakdowns *breakdowns)
{
	*breakdowns = (struct breakdowns){ .binaries = TABLE(struct binary, image),
					   .parts = TABLE(struct part, routine),
					   .slowest = TABLE(struct kept, key),
					   .latest = TABLE(struct kept, key) };
}

static bool has_name(struct breakdowns *breakdowns, const struct routine *routine, const char *name)
{
	struct function function =
		function_make(binaries_get(&breakdowns->binaries, routine->image), routine->symbol,
			      routine->start, routine->runtime);

	function.end = max(function.end, function.start + 1);
	return function_matches(&function, name);
}

static bool is_watched(struct breakdowns *breakdowns, struct watch *watch,
		       const struct frame *frame)
{
	const struct symbol *symbol = frame->routine->symbol;
	struct verdict *verdict;

	if (!watch->name)
		return symbol &&
		       watch->address - frame->bias - symbol->start < symbol->end - symbol->start;
	verdict = table_get(&watch->verdicts, &frame->routine);
	if (!verdict->judged)
		verdict->matches = has_name(breakdowns, frame->routine, watch->name);
	verdict->judged = true;
	return verdict->matches;
}

/* Roots are reused, so that parts grow with the calls that are open at once and not with all. */
static struct part *begin_root(struct breakdowns *breakdowns, const struct routine *routine)
{
	struct part *root = breakdowns->spare_roots.count ?
				    breakdowns->spare_roots.at[--breakdowns->spare_roots.count] :
				    arena_new(&breakdowns->parts.arena, struct part);

	*root = (struct part){ .call = ++breakdowns->calls, .spent.routine = routine };
	return root;
}

static struct part *part_below(struct breakdowns *breakdowns, struct part *parent,
			       const struct routine *routine)
{
	struct part key = { .parent = parent, .routine = routine };
	struct part *part = breakdowns->parts.entries.count < PARTS_MAX ?
				    table_get(&breakdowns->parts, &key) :
				    table_find(&breakdowns->parts, &key);

	if (part && part->call != parent->call) {
		*part = key;
		part->call = parent->call;
		part->sibling = parent->child;
		part->spent =
			(struct spending){ .routine = routine, .depth = parent->spent.depth + 1 };
		parent->child = part;
	}
	return part;
}

static void enter(struct breakdowns *breakdowns, struct pursuit *pursuit,
		  const struct stack_thread *thread)
{
	const struct routine *routine = vec_last(&thread->frames)->routine;
	struct part *parent = pursuit->path.count ? vec_last(&pursuit->path)->part : NULL,
		    *part = NULL;

	if (!pursuit->path.count) {
		part = begin_root(breakdowns, routine);
		pursuit->abridged = false;
	} else if (parent && parent->spent.depth < BREAKDOWN_DEPTH_MAX) {
		part = part_below(breakdowns, parent, routine);
		pursuit->abridged |= !part;
	}
	vec_push(&pursuit->path, (struct open_part){ part, thread->instructions });
}

static struct pursuit *pursuit_of(struct watch *watch, const struct stack_thread *thread)
{
	while (watch->pursuits.count <= thread->index)
		vec_push(&watch->pursuits, (struct pursuit){ 0 });
	return &watch->pursuits.at[thread->index];
}

static void take_entry(void *context, const struct stack_thread *thread)
{
	struct breakdowns *breakdowns = context;

	vec_for_each(watch, &breakdowns->watches) {
		struct pursuit *pursuit = pursuit_of(watch, thread);

		if (pursuit->path.count || is_watched(breakdowns, watch, vec_last(&thread->frames)))
			enter(breakdowns, pursuit, thread);
	}
}

static bool is_share(u64 part, u64 whole)
{
	return part && 100.0 * part >= (double)BREAKDOWN_PERCENT_MIN * whole;
}

static int dearest_first(const void *left, const void *right)
{
	const struct spending *a = &(*(struct part *const *)left)->spent;
	const struct spending *b = &(*(struct part *const *)right)->spent;

	return compare(b->duration, a->duration) ?: compare(b->instructions, a->instructions);
}

/* It recurses at most BREAKDOWN_DEPTH_MAX deep. */
static void add_rows(struct breakdown *breakdown, const struct part *part,
		     const struct spending *whole)
{
	VEC(struct part *) shown = { 0 };

	vec_push(&breakdown->rows, part->spent);
	for (struct part *child = part->child; child; child = child->sibling)
		if (is_share(child->spent.instructions, whole->instructions) ||
		    is_share(child->spent.duration, whole->duration))
			vec_push(&shown, child);
	vec_sort(&shown, dearest_first);
	vec_for_each(child, &shown)
		add_rows(breakdown, *child, whole);
	vec_free(&shown);
}

static bool is_slowest(const struct routine *routine, const struct stack_thread *thread, u64 start,
		       u64 duration)
{
	return routine->slowest.thread == thread && routine->slowest.start == start &&
	       routine->durations.greatest == duration;
}

/* Where this call is to be kept, or NULL. Of equally slow ones, the first is the slowest. */
static struct breakdown *place_for(struct breakdowns *breakdowns, const struct watch *watch,
				   const struct slice *slice)
{
	struct kept *kept;

	if (!watch->name) {
		kept = table_get(&breakdowns->latest, &(uintptr_t){ (uintptr_t)slice->thread });
		return &kept->breakdown;
	}
	if (slice->cut ||
	    !is_slowest(slice->routine, slice->thread, slice->start, slice->end - slice->start))
		return NULL;
	kept = table_get(&breakdowns->slowest, &(uintptr_t){ (uintptr_t)slice->routine });
	return &kept->breakdown;
}

static void leave(struct breakdowns *breakdowns, const struct watch *watch, struct pursuit *pursuit,
		  const struct slice *slice)
{
	struct open_part open = pursuit->path.at[--pursuit->path.count];
	struct breakdown *breakdown;

	if (!open.part)
		return;
	open.part->spent.calls += slice->counted;
	open.part->spent.instructions += slice->thread->instructions - open.first;
	open.part->spent.duration += slice->end - slice->start;
	if (pursuit->path.count)
		return;
	breakdown = place_for(breakdowns, watch, slice);
	if (breakdown) {
		vec_free(&breakdown->rows);
		*breakdown = (struct breakdown){ .first = open.first,
						 .start = slice->start,
						 .thread = slice->thread,
						 .abridged = pursuit->abridged };
		add_rows(breakdown, open.part, &open.part->spent);
	}
	vec_push(&breakdowns->spare_roots, open.part);
}

static void take_slice(void *context, const struct slice *slice)
{
	struct breakdowns *breakdowns = context;

	vec_for_each(watch, &breakdowns->watches) {
		struct pursuit *pursuit = pursuit_of(watch, slice->thread);

		if (pursuit->path.count && slice->announced)
			leave(breakdowns, watch, pursuit, slice);
	}
}

static void add_watch(struct breakdowns *breakdowns, struct stacks *stacks, const char *name,
		      u64 address)
{
	vec_push(&breakdowns->watches,
		 (struct watch){ name, address, .verdicts = TABLE(struct verdict, routine) });
	stacks->take_entry = take_entry;
	stacks->take_slice = take_slice;
	stacks->context = breakdowns;
}

void breakdowns_watch_name(struct breakdowns *breakdowns, struct stacks *stacks, const char *name)
{
	add_watch(breakdowns, stacks, name, 0);
}

void breakdowns_watch_address(struct breakdowns *breakdowns, struct stacks *stacks, u64 address)
{
	add_watch(breakdowns, stacks, NULL, address);
}

const struct breakdown *breakdown_of_slowest(const struct breakdowns *breakdowns,
					     const struct routine *routine)
{
	const struct kept *kept =
		table_find(&breakdowns->slowest, &(uintptr_t){ (uintptr_t)routine });
	const struct breakdown *call = kept ? &kept->breakdown : NULL;

	return call && is_slowest(routine, call->thread, call->start, call->rows.at->duration) ?
		       call :
		       NULL;
}

const struct breakdown *breakdown_at(const struct breakdowns *breakdowns,
				     const struct stack_thread *thread, u64 instructions)
{
	const struct kept *kept =
		table_find(&breakdowns->latest, &(uintptr_t){ (uintptr_t)thread });
	const struct breakdown *call = kept ? &kept->breakdown : NULL;

	return call && instructions - call->first <= call->rows.at->instructions ? call : NULL;
}

static void free_kept(struct table *table)
{
	struct kept *kept;

	table_for_each(kept, table)
		vec_free(&kept->breakdown.rows);
	table_clear(table);
}

void breakdowns_free(struct breakdowns *breakdowns)
{
	vec_for_each(watch, &breakdowns->watches) {
		vec_for_each(pursuit, &watch->pursuits)
			vec_free(&pursuit->path);
		vec_free(&watch->pursuits);
		table_clear(&watch->verdicts);
	}
	vec_free(&breakdowns->watches);
	vec_free(&breakdowns->spare_roots);
	binaries_free(&breakdowns->binaries);
	table_clear(&breakdowns->parts);
	free_kept(&breakdowns->slowest);
	free_kept(&breakdowns->latest);
}
