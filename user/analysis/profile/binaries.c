// SPDX-License-Identifier: MIT
#include "analysis/profile/binaries.h"

#include "base/merge.h"
#include "base/sort.h"
#include "image/symbols.h"

/* A table entry keyed by an image and offset, or by a run-time address if @image is NULL. */
struct branch_note {
	u64 offset;
	const struct image *image;
	enum insn_kind kind;
};

struct binaries_builder {
	struct table *binaries;
	struct table indirect;	/* of struct branch_note: the kind of each indirect branch */
	struct table far_calls; /* of struct branch_note: targets of direct branches to another
				   mapping */
};

static struct branch_note *note_get(struct table *notes, const struct image *image, u64 offset)
{
	return table_get(notes, &(struct branch_note){ .offset = offset, .image = image });
}

struct binary *binaries_get(struct table *binaries, const struct image *image)
{
	struct binary *binary = table_get(binaries, &image);
	struct error not_elf;

	if (!binary->index) {
		binary->index = binaries->entries.count;
		if (!image->generated)
			elf_layout_read(&binary->layout, image, &not_elf);
		binary->isa_known = elf_layout_isa(&binary->layout, &binary->isa);
	}
	return binary;
}

/*
 * Decodes the range's last instruction and stores its file offset in *@offset. Returns a zeroed
 * instruction if the code cannot be read.
 */
static struct insn last_instruction(const struct range_count *range, u64 *offset)
{
	size_t size, length = range->end - range->start, at;
	const u8 *code = mapping_code(range->mapping, range->start, &size);
	struct insn insn = { 0 };

	if (!code || size < length)
		return insn;
	at = insn_last(range->isa, code, length);
	insn_decode(range->isa, code + at, length - at, range->start + at, &insn);
	*offset = mapping_offset(range->mapping, range->start + at);
	return insn;
}

/*
 * Records a function entry in code that has no symbol. The target of a call is an entry, and so is
 * the target of a jump from a named function or from another image, such as from a PLT.
 */
static void note_entry(struct binary *to, u64 offset, enum insn_kind kind,
		       const struct image *from_image, u64 from)
{
	if ((kind != INSN_CALL && kind != INSN_JUMP) || symbols_find(to->image, offset))
		return;
	if (kind == INSN_CALL || from_image != to->image || symbols_find(from_image, from))
		vec_push(&to->entries, offset);
}

static u64 times_taken(const struct range_count *range, const struct insn *last)
{
	if (last->kind == INSN_SYSCALL)
		return range->cut ? range->executed : 0;
	return last->kind != INSN_NONE && !range->cut ? range->taken : 0;
}

static void add_range(struct binaries_builder *builder, const struct range_count *range)
{
	const struct mapping *mapping = range->mapping;
	struct binary *binary = binaries_get(builder->binaries, mapping->image);
	u64 from = 0, to = NO_OFFSET;
	struct insn last = last_instruction(range, &from);
	u64 taken = times_taken(range, &last);

	if (last.indirect) {
		note_get(&builder->indirect, binary->image, from)->kind = last.kind;
	} else if (last.waypoint == WAYPOINT_BRANCH) {
		/* Each version of some code is a mapping of its own. */
		if ((last.target >= mapping->start && last.target < mapping->end) ||
		    (binary->image->has_versions &&
		     mapping_offset(mapping, last.target) < binary->image->size))
			to = mapping_offset(mapping, last.target);
		if (taken && to != NO_OFFSET)
			note_entry(binary, to, last.kind, binary->image, from);
		else if (taken)
			note_get(&builder->far_calls, NULL, last.target);
	}
	if (binary->image->has_versions)
		code_versions_add(&binary->versions, range);
	binary->isa = range->isa;
	binary->isa_known = true;
	vec_push(&binary->spans, (struct span){ .start = mapping_offset(mapping, range->start),
						.end = mapping_offset(mapping, range->end),
						.runtime = range->start,
						.instructions = range->instructions,
						.executed = range->executed,
						.taken = taken,
						.cycles = range->cycles,
						.jump = last.kind == INSN_JUMP ? to : NO_OFFSET,
						.isa = range->isa });
}

static void add_edge(struct binaries_builder *builder, const struct edge_count *edge)
{
	struct binary *from = binaries_get(builder->binaries, edge->from_mapping->image), *to;
	struct link link = { .from = mapping_offset(edge->from_mapping, edge->from),
			     .to = edge->to,
			     .to_runtime = edge->to,
			     .count = edge->count,
			     .outcomes = edge->outcomes };

	link.kind = edge->kind ?: note_get(&builder->indirect, from->image, link.from)->kind;
	if (edge->to_mapping) {
		to = binaries_get(builder->binaries, edge->to_mapping->image);
		link.to_binary = to;
		link.to = mapping_offset(edge->to_mapping, edge->to);
		note_entry(to, link.to, link.kind, from->image, link.from);
	}
	vec_push(&from->links, link);
}

static void add_hit(struct binaries_builder *builder, const struct sample_frame *frame)
{
	struct binary *binary = binaries_get(builder->binaries, frame->mapping->image);

	vec_push(&binary->hits, (struct hit){ mapping_offset(frame->mapping, frame->address),
					      frame->address, frame->self });
}

static int hit_order(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	return compare(a->offset, b->offset);
}

static void add_up_hits(struct hit *sum, const struct hit *hit)
{
	sum->runtime = min(sum->runtime, hit->runtime);
	sample_weight_add(&sum->samples, hit->samples);
}

static int span_order(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return compare(a->start, b->start) ?: compare(a->runtime, b->runtime);
}

static int link_target_order(const void *left, const void *right)
{
	const struct link *a = left, *b = right;
	size_t a_index = a->to_binary ? a->to_binary->index : 0;
	size_t b_index = b->to_binary ? b->to_binary->index : 0;

	if (a->from != b->from)
		return compare(a->from, b->from);
	return compare(a_index, b_index) ?: compare(a->to, b->to);
}

static int link_count_order(const void *left, const void *right)
{
	const struct link *a = left, *b = right;

	if (a->from == b->from && a->count != b->count)
		return compare(b->count, a->count);
	return link_target_order(a, b);
}

static void add_up_links(struct link *sum, const struct link *link)
{
	sum->count += link->count;
	branch_outcomes_add(&sum->outcomes, link->outcomes);
}

/* Returns the first offset after @offset where a function begins or ends. */
static u64 next_boundary(const struct binary *binary, u64 offset)
{
	const struct symbol *symbol = symbols_from(binary->image, offset);
	u64 boundary = symbol ? symbol->start : NO_OFFSET;
	size_t next;

	if (symbol && symbol->start <= offset)
		return symbol->end;
	next = vec_partition(&binary->entries, entry, *entry <= offset);
	return next < binary->entries.count ? min(boundary, binary->entries.at[next]) : boundary;
}

/* Moves the part of span @index that is before @boundary into a span of its own. */
static void split_span(struct binary *binary, size_t index, u64 boundary)
{
	struct span *rest = &binary->spans.at[index], head = *rest;
	u64 length = boundary - head.start;

	if (boundary <= binary->image->size)
		head.instructions = insn_count(head.isa, binary->image->data + head.start, length);
	head.instructions = min(head.instructions, rest->instructions);
	head.end = boundary;
	head.taken = head.cycles = 0;
	head.jump = NO_OFFSET;
	rest->start = boundary;
	rest->runtime += length;
	rest->instructions -= head.instructions;
	vec_push(&binary->spans, head);
}

static void split_spans(struct binary *binary)
{
	for (size_t i = 0, count = binary->spans.count; i < count; i++) {
		u64 boundary = next_boundary(binary, binary->spans.at[i].start);

		while (boundary < binary->spans.at[i].end) {
			split_span(binary, i, boundary);
			boundary = next_boundary(binary, boundary);
		}
	}
}

static void finish_binary(const struct binaries_builder *builder, struct binary *binary)
{
	if (builder->far_calls.entries.count) {
		vec_for_each(span, &binary->spans)
			if (table_find(&builder->far_calls,
				       &(struct branch_note){ .offset = span->runtime }))
				note_entry(binary, span->start, INSN_CALL, NULL, 0);
	}
	vec_sort(&binary->entries, u64_order);
	split_spans(binary);
	vec_sort(&binary->spans, span_order);
	vec_merge(&binary->links, link_target_order, add_up_links);
	vec_sort(&binary->links, link_count_order);
	vec_sort_by_key(&binary->hits, offset, hit_order);
	vec_merge_sorted(&binary->hits, hit_order, add_up_hits);
}

/* A kernel memory dump does not name its architecture, so take it from the other binaries. */
static void infer_isas(struct table *binaries)
{
	const struct binary *known = NULL;
	struct binary *binary;

	table_for_each(binary, binaries)
		if (binary->isa_known && binary->isa != ISA_A32 && binary->isa != ISA_T32)
			known = binary;
	table_for_each(binary, binaries) {
		if (known && !binary->isa_known && !binary->layout.machine) {
			binary->isa = known->isa;
			binary->isa_known = true;
		}
	}
}

void binaries_from_profile(struct table *binaries, const struct profile *profile)
{
	struct binaries_builder builder = { binaries, TABLE(struct branch_note, image),
					    TABLE(struct branch_note, image) };
	struct binary *binary;

	*binaries = TABLE(struct binary, image);
	vec_for_each(range, &profile->ranges)
		if (range->executed && range->end > range->start)
			add_range(&builder, range);
	vec_for_each(edge, &profile->edges)
		add_edge(&builder, edge);
	vec_for_each(frame, &profile->samples.frames)
		if ((*frame)->self.count)
			add_hit(&builder, *frame);
	vec_for_each(entry, &profile->entries) {
		binary = table_find(binaries, &entry->image);
		if (binary)
			vec_push(&binary->entries, entry->offset);
	}
	table_for_each(binary, binaries)
		finish_binary(&builder, binary);
	infer_isas(binaries);
	table_clear(&builder.indirect);
	table_clear(&builder.far_calls);
}

void binaries_free(struct table *binaries)
{
	struct binary *binary;

	table_for_each(binary, binaries) {
		elf_layout_free(&binary->layout);
		vec_free(&binary->spans);
		vec_free(&binary->links);
		vec_free(&binary->hits);
		vec_free(&binary->entries);
		code_versions_free(&binary->versions);
	}
	table_clear(binaries);
}

bool binary_is_entry(const struct binary *binary, u64 offset)
{
	size_t index = vec_partition(&binary->entries, entry, *entry < offset);

	return index < binary->entries.count && binary->entries.at[index] == offset;
}

u64 binary_address(const struct binary *binary, u64 offset, u64 runtime)
{
	u64 address;

	return elf_layout_address(&binary->layout, offset, &address) ? address : runtime;
}

struct location binary_locate(const struct binary *binary, u64 offset, u64 runtime)
{
	if (!binary || offset == NO_OFFSET)
		return (struct location){ .address = runtime };
	return image_locate(binary->image, offset, binary_address(binary, offset, runtime));
}
