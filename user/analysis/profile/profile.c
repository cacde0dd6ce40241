// SPDX-License-Identifier: MIT
#include "analysis/profile/profile.h"

#include "analysis/profile/tally.h"
#include "analysis/profile/mapping_groups.h"
#include "analysis/replay.h"
#include "base/merge.h"

/* Merging waits until the lists have doubled, so it costs about as much as one sort. */
#define UNMERGED_MIN 262144
/* A tally repeats each block for every address space, so it is drained at this size. */
#define TALLIED_MAX 500000

struct profile_builder {
	struct profile *profile;
	size_t merge_at;
	struct mapping_groups groups;
	struct tally *tally; /* only in order */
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
}

void profile_merge(struct profile *profile)
{
	vec_merge(&profile->ranges, order_ranges, add_up_ranges);
	vec_merge(&profile->edges, order_edges, add_up_edges);
}

static void merge(struct profile_builder *builder)
{
	struct profile *profile = builder->profile;

	profile_merge(profile);
	builder->merge_at = 2 * (profile->ranges.count + profile->edges.count) + UNMERGED_MIN;
}

static void move_range(struct range_count *range, const struct mapping *to)
{
	range->start += to->start - range->mapping->start;
	range->end += to->start - range->mapping->start;
	range->mapping = to;
}

static void move_edge(struct edge_count *edge, const struct mapping *from, const struct mapping *to)
{
	edge->from += from->start - edge->from_mapping->start;
	edge->from_mapping = from;
	if (to)
		edge->to += to->start - edge->to_mapping->start;
	edge->to_mapping = to;
}

/* Which equivalent mapping is seen first depends on thread timing, so use the lowest instead. */
static void move_to_lowest(struct profile_builder *builder)
{
	struct mapping_groups *groups = &builder->groups;

	vec_for_each(range, &builder->profile->ranges)
		move_range(range, mapping_groups_lowest(groups, range->mapping));
	vec_for_each(edge, &builder->profile->edges)
		move_edge(edge, mapping_groups_lowest(groups, edge->from_mapping),
			  mapping_groups_lowest(groups, edge->to_mapping));
}

static void push_range(struct profile_builder *builder, struct range_count range)
{
	if (!builder->profile->as_traced)
		move_range(&range, mapping_groups_first(&builder->groups, range.mapping));
	vec_push(&builder->profile->ranges, range);
}

static void add_range(struct profile_builder *builder, struct range_count range,
		      const struct code *code)
{
	const struct profile *profile = builder->profile;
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
		push_range(builder, part);
		range.start = part.end;
		range.instructions -= part.instructions;
	}
	push_range(builder, range);
}

static void add_timed_block(struct profile_builder *builder, const struct block *block, u64 cycles)
{
	struct profile *profile = builder->profile;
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
	add_range(builder, range, block->code);
	if (profile->ranges.count + profile->edges.count >= builder->merge_at)
		merge(builder);
}

static void add_block(void *context, const struct block *block)
{
	add_timed_block(context, block, 0);
}

static void add_edge(void *context, const struct edge *edge)
{
	struct profile_builder *builder = context;
	struct edge_count count = { code_mapping(edge->code, edge->from, NULL),
				    code_mapping(edge->code, edge->to, NULL), edge->from, edge->to,
				    edge->count };

	/* After an exception return, the source may not be mapped in the new space. */
	if (!count.from_mapping)
		return;
	if (!builder->profile->as_traced)
		move_edge(&count, mapping_groups_first(&builder->groups, count.from_mapping),
			  mapping_groups_first(&builder->groups, count.to_mapping));
	vec_push(&builder->profile->edges, count);
}

static void drain_tally(struct profile_builder *builder)
{
	struct tally *tally = builder->tally;
	const struct tallied *tallied;
	const struct edge *edge;

	builder->profile->cycles += tally->cycles;
	table_for_each(tallied, &tally->blocks) {
		struct block block = tallied_block(tallied);

		add_timed_block(builder, &block, tallied->cycles);
	}
	table_for_each(edge, &tally->edges)
		add_edge(builder, edge);
}

static bool take_event(void *context, const struct event *event)
{
	struct profile_builder *builder = context;
	const struct profile *profile = builder->profile;

	tally_event(builder->tally, event);
	if (unlikely(builder->tally->blocks.entries.count > TALLIED_MAX)) {
		drain_tally(builder);
		tally_restart(builder->tally);
	}
	if (profile->observe)
		profile->observe(profile->context, event);
	return true;
}

static int decode_in_order(struct profile_builder *builder, struct losses *losses,
			   struct input *input, const struct decode_options *options,
			   struct error *err)
{
	int ret;

	builder->tally = tally_new();
	builder->tally->no_returns = builder->profile->no_returns;
	ret = replay(input, options, losses, take_event, builder, err);
	drain_tally(builder);
	tally_free(builder->tally);
	return ret;
}

int profile_build(struct profile *profile, struct losses *losses, struct input *input,
		  const struct decode_options *options, struct error *err)
{
	struct profile_builder builder = { .profile = profile, .merge_at = UNMERGED_MIN };
	struct count_sink sink = { add_block, profile->as_traced ? NULL : add_edge, &builder };
	int ret;

	mapping_groups_init(&builder.groups);
	samples_begin(&profile->samples, input);
	/* Instructions that probes replaced are restored only when decoding in order. */
	if (profile->in_order || input->probed)
		ret = decode_in_order(&builder, losses, input, options, err);
	else
		ret = decode_counts(input, options, &sink, losses_sink, losses, &profile->cycles,
				    err);
	if (builder.groups.any)
		move_to_lowest(&builder);
	mapping_groups_free(&builder.groups);
	profile_merge(profile);
	return ret ?: samples_end(&profile->samples, losses, err);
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
	while (++*next < profile->ranges.count && same_block(block, &ranges[*next])) {
		block->executed += ranges[*next].executed;
		block->taken += ranges[*next].taken;
	}
	return true;
}

void profile_free(struct profile *profile)
{
	vec_free(&profile->ranges);
	vec_free(&profile->edges);
	samples_free(&profile->samples);
}
