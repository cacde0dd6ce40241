// SPDX-License-Identifier: MIT
#include "analysis/profile.h"

#include "analysis/tally.h"
#include "decode/decode.h"

/* Merging waits until the lists have doubled, so it costs no more than sorting them once. */
#define UNMERGED_MIN 262144

struct builder {
	struct profile *profile;
	size_t merge_at;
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

static void merge_ranges(struct profile *profile)
{
	struct range_count *kept = NULL;

	vec_sort(&profile->ranges, order_ranges);
	vec_for_each(range, &profile->ranges) {
		if (kept && !order_ranges(kept, range)) {
			kept->executed += range->executed;
			kept->taken += range->taken;
			kept->cycles += range->cycles;
		} else {
			kept = kept ? kept + 1 : range;
			*kept = *range;
		}
	}
	profile->ranges.count = kept ? kept + 1 - profile->ranges.at : 0;
}

static void merge_edges(struct profile *profile)
{
	struct edge_count *kept = NULL;

	vec_sort(&profile->edges, order_edges);
	vec_for_each(edge, &profile->edges) {
		if (kept && !order_edges(kept, edge)) {
			kept->count += edge->count;
		} else {
			kept = kept ? kept + 1 : edge;
			*kept = *edge;
		}
	}
	profile->edges.count = kept ? kept + 1 - profile->edges.at : 0;
}

void profile_merge(struct profile *profile)
{
	merge_ranges(profile);
	merge_edges(profile);
}

static void merge(struct builder *builder)
{
	struct profile *profile = builder->profile;

	profile_merge(profile);
	builder->merge_at = 2 * (profile->ranges.count + profile->edges.count) + UNMERGED_MIN;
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
		vec_push(&profile->ranges, part);
		range.start = part.end;
		range.instructions -= part.instructions;
	}
	vec_push(&profile->ranges, range);
}

static void add_timed_block(struct builder *builder, const struct block *block, u64 cycles)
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
	add_range(profile, range, block->code);
	if (profile->ranges.count + profile->edges.count >= builder->merge_at)
		merge(builder);
}

static void add_block(void *context, const struct block *block)
{
	add_timed_block(context, block, 0);
}

static void add_edge(void *context, const struct edge *edge)
{
	struct builder *builder = context;
	const struct mapping *from = code_mapping(edge->code, edge->from, NULL);

	/* An exception return may have left the space that it was in. */
	if (from)
		vec_push(&builder->profile->edges,
			 (struct edge_count){ from, code_mapping(edge->code, edge->to, NULL),
					      edge->from, edge->to, edge->count });
}

static void add_tally(struct builder *builder, const struct tally *tally)
{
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

static int decode_in_order(struct builder *builder, struct losses *losses, struct input *input,
			   const struct decode_options *options, struct error *err)
{
	const struct profile *profile = builder->profile;
	struct decoder *decoder = decoder_open(input, options);
	struct tally *tally = tally_new();
	const struct event *event;
	int ret;

	tally->no_returns = profile->no_returns;
	while ((ret = decoder_next(decoder, &event, err)) > 0) {
		tally_event(tally, event);
		if (event->kind == EVENT_GAP)
			losses_add(losses, event->gap);
		if (profile->observe)
			profile->observe(profile->context, event);
	}
	decoder_close(decoder);
	add_tally(builder, tally);
	tally_free(tally);
	return ret;
}

int profile_build(struct profile *profile, struct losses *losses, struct input *input,
		  const struct decode_options *options, struct error *err)
{
	struct builder builder = { profile, UNMERGED_MIN };
	struct count_sink sink = { add_block, profile->as_traced ? NULL : add_edge, &builder };
	int ret;

	samples_begin(&profile->samples, input);
	/* Only the events in order have what probes displaced put back. */
	if (profile->in_order || input->probes.count)
		ret = decode_in_order(&builder, losses, input, options, err);
	else
		ret = decode_counts(input, options, &sink, losses_sink, losses, &profile->cycles,
				    err);
	merge(&builder);
	return ret ?: samples_end(&profile->samples, err);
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
