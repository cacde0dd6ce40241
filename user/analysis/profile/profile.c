// SPDX-License-Identifier: MIT
#include "analysis/profile/profile.h"

#include "analysis/profile/tally.h"
#include "base/merge.h"
#include "base/sort.h"

/* Merging waits until the lists have doubled, so it costs about as much as one sort. */
#define UNMERGED_MIN 262144

/* Mappings of the same part of an image, such as a program's mapping in each process. */
struct mapping_group {
	u64 offset, size;
	const u8 *bytes;
	const struct image *image;
	const struct mapping *first, *lowest;
};

static int order_mappings(const struct mapping *a, const struct mapping *b)
{
	if (a == b || !a || !b)
		return compare(!!a, !!b);
	return strcmp(a->image->name, b->image->name) ?:
		       compare(a->start, b->start)    ?:
		       compare(a->offset, b->offset)  ?:
							compare((uintptr_t)a, (uintptr_t)b);
}

static int order_ranges(const void *left, const void *right)
{
	const struct range_count *a = left, *b = right;

	return compare(a->start, b->start)		      ?:
		       compare(a->end, b->end)		      ?:
		       order_mappings(a->mapping, b->mapping) ?:
		       compare(a->isa, b->isa)		      ?:
								compare(a->cut, b->cut);
}

static int order_edges(const void *left, const void *right)
{
	const struct edge_count *a = left, *b = right;

	return compare(a->from, b->from)				?:
		       compare(a->to, b->to)				?:
		       order_mappings(a->from_mapping, b->from_mapping) ?:
		       order_mappings(a->to_mapping, b->to_mapping);
}

static void add_up_ranges(struct range_count *sum, const struct range_count *range)
{
	sum->executed += range->executed;
	sum->taken += range->taken;
	sum->cycles += range->cycles;
}

static void add_up_edges(struct edge_count *sum, const struct edge_count *edge)
{
	sum->count += edge->count;
	branch_outcomes_add(&sum->outcomes, edge->outcomes);
}

void profile_merge(struct profile *profile)
{
	vec_sort_by_key(&profile->ranges, start, order_ranges);
	vec_merge_sorted(&profile->ranges, order_ranges, add_up_ranges);
	vec_sort_by_key(&profile->edges, from, order_edges);
	vec_merge_sorted(&profile->edges, order_edges, add_up_edges);
	profile->merged = profile->ranges.count + profile->edges.count;
}

/* Adds @mapping to its group, and returns the group's first or @lowest mapping. NULL gives NULL. */
static const struct mapping *group_member(struct profile *profile, const struct mapping *mapping,
					  bool lowest)
{
	struct mapping_group *group;

	if (!mapping)
		return NULL;
	group = table_get(&profile->groups,
			  &(struct mapping_group){ mapping->offset, mapping->end - mapping->start,
						   mapping->bytes, .image = mapping->image });
	group->first = group->first ?: mapping;
	if (!group->lowest || mapping->start < group->lowest->start)
		group->lowest = mapping;
	profile->any_grouped |= mapping != group->first;
	return lowest ? group->lowest : group->first;
}

static void move_range(struct profile *profile, struct range_count *range, bool lowest)
{
	const struct mapping *to = group_member(profile, range->mapping, lowest);

	range->start += to->start - range->mapping->start;
	range->end += to->start - range->mapping->start;
	range->mapping = to;
}

static void move_edge(struct profile *profile, struct edge_count *edge, bool lowest)
{
	const struct mapping *from = group_member(profile, edge->from_mapping, lowest);
	const struct mapping *to = group_member(profile, edge->to_mapping, lowest);

	edge->from += from->start - edge->from_mapping->start;
	edge->from_mapping = from;
	if (to)
		edge->to += to->start - edge->to_mapping->start;
	edge->to_mapping = to;
}

static void push_range(struct profile *profile, struct range_count range)
{
	if (!profile->as_traced)
		move_range(profile, &range, false);
	vec_push(&profile->ranges, range);
}

static void merge_if_due(struct profile *profile)
{
	if (profile->ranges.count + profile->edges.count >= 2 * profile->merged + UNMERGED_MIN)
		profile_merge(profile);
}

void profile_add_range(struct profile *profile, struct range_count range)
{
	push_range(profile, range);
	merge_if_due(profile);
}

void profile_add_edge(struct profile *profile, struct edge_count edge)
{
	move_edge(profile, &edge, false);
	vec_push(&profile->edges, edge);
	merge_if_due(profile);
}

static void add_range(struct profile *profile, struct range_count range, const struct code *code)
{
	const u64 end = range.end;
	u64 visible;

	for (;;) {
		struct range_count part = range;
		const u8 *bytes;
		size_t size;

		range.mapping = part.mapping = code_mapping(code, range.start, &visible);
		bytes = mapping_code(range.mapping, range.start, &size);
		if (profile->as_traced || min(visible - range.start, size) >= end - range.start)
			break;
		part.end = range.start + min(visible - range.start, size);
		part.instructions = min(insn_count(range.isa, bytes, part.end - part.start),
					range.instructions);
		part.cut = true;
		part.taken = part.cycles = 0;
		push_range(profile, part);
		range.start = part.end;
		range.instructions -= part.instructions;
	}
	push_range(profile, range);
}

static void add_block(void *context, const struct block *block, u64 cycles)
{
	struct profile *profile = context;
	struct range_count range = {
		.start = block_start(block),
		.end = block_end(block),
		.isa = code_isa(block->code, block->pc),
		.cut = !block->waypoint,
		.instructions = block->instructions,
		.executed = block->count[false] + block->count[true],
		.taken = block->waypoint || profile->as_traced ? block->count[true] : 0,
		.cycles = cycles,
	};

	profile->instructions += range.instructions * range.executed;
	add_range(profile, range, block->code);
	merge_if_due(profile);
}

static void add_edge(void *context, const struct edge *edge)
{
	struct profile *profile = context;
	struct edge_count count = { code_mapping(edge->code, edge->from, NULL),
				    code_mapping(edge->code, edge->to, NULL), edge->from, edge->to,
				    .count = edge->count };

	/* After an exception return, the source may not be mapped in the new space. */
	if (count.from_mapping)
		profile_add_edge(profile, count);
}

static void add_cycles(void *profile, const struct event *event)
{
	((struct profile *)profile)->cycles += event->value;
}

void profile_attach(struct profile *profile, struct pass *pass)
{
	/* The cycles of many paths come in one event, which a time or a call could not split. */
	bool takes_paths = !profile->places_cycles ||
			   !(pass->selection.time || pass->selection.within.function);

	profile->groups = TABLE(struct mapping_group, image);
	profile->sink =
		(struct count_sink){ add_block, profile->as_traced ? NULL : add_edge, profile };
	profile->tally = tally_new(&profile->sink);
	pass_add(pass, (struct analysis){
			       TALLY_EVENTS | (takes_paths ? BIT(EVENT_PATHS) : 0), tally_event,
			       profile->tally, .places_cycles = profile->places_cycles,
			       .counts = profile->places_cycles ? NULL : &profile->sink });
	pass_add(pass, (struct analysis){ BIT(EVENT_CYCLES), add_cycles, .context = profile });
	samples_attach(&profile->samples, pass);
	sampled_branches_attach(profile, pass);
}

int profile_finish(struct profile *profile, struct losses *losses, struct error *err)
{
	tally_flush(profile->tally);
	sampled_branches_finish(profile);
	/* Which mapping of a group is seen first depends on thread timing, so use the lowest. */
	if (profile->any_grouped) {
		vec_for_each(range, &profile->ranges)
			move_range(profile, range, true);
		vec_for_each(edge, &profile->edges)
			move_edge(profile, edge, true);
	}
	profile_merge(profile);
	return samples_finish(&profile->samples, losses, err);
}

int profile_build(struct profile *profile, struct losses *losses, struct input *input,
		  const struct decode_options *options, struct error *err)
{
	struct pass pass = { input, options, .losses = losses };

	profile_attach(profile, &pass);
	return pass_run(&pass, err) ?: profile_finish(profile, losses, err);
}

static bool same_block(const struct range_count *a, const struct range_count *b)
{
	return a->start == b->start && a->end == b->end &&
	       !strcmp(a->mapping->image->name, b->mapping->image->name);
}

bool profile_next_block(const struct profile *profile, size_t *next, struct range_count *block)
{
	const struct range_count *ranges = profile->ranges.at;

	if (*next == profile->ranges.count)
		return false;
	*block = ranges[*next];
	while (++*next < profile->ranges.count && same_block(block, &ranges[*next]))
		add_up_ranges(block, &ranges[*next]);
	return true;
}

void profile_free(struct profile *profile)
{
	vec_free(&profile->ranges);
	vec_free(&profile->edges);
	vec_free(&profile->entries);
	table_clear(&profile->groups);
	table_clear(&profile->branches.pending);
	if (profile->tally)
		tally_free(profile->tally);
	samples_free(&profile->samples);
}
