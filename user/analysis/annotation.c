// SPDX-License-Identifier: MIT
#include "analysis/annotation.h"

static int end_order(const void *left, const void *right)
{
	const struct span *const *a = left, *const *b = right;

	return compare((*a)->end, (*b)->end);
}

void annotation_begin(struct annotation *annotation, const struct function *function)
{
	*annotation = (struct annotation){
		.function = function,
		.offset = function->start,
		.end = min(function->end, function->binary->image->size),
		.isa = function->span_count ? function->spans->isa : function->binary->isa,
	};
	for (size_t i = 0; i < function->span_count; i++)
		vec_push(&annotation->by_end, &function->spans[i]);
	vec_sort(&annotation->by_end, end_order);
}

void annotation_end(struct annotation *annotation)
{
	vec_free(&annotation->by_end);
}

/* Returns where the next span starts: an instruction is known to begin there. */
static u64 enter_spans(struct annotation *annotation)
{
	const struct function *function = annotation->function;

	for (; annotation->started < function->span_count; annotation->started++) {
		const struct span *span = &function->spans[annotation->started];

		if (span->start > annotation->offset)
			return min(span->start, annotation->end);
		annotation->count += span->executed;
		annotation->isa = span->isa;
	}
	return annotation->end;
}

/* Returns how often the instruction that ends at the current offset was taken. */
static u64 leave_spans(struct annotation *annotation)
{
	u64 taken = 0;

	for (; annotation->ended < annotation->by_end.count; annotation->ended++) {
		const struct span *span = annotation->by_end.at[annotation->ended];

		if (span->end > annotation->offset)
			break;
		annotation->count -= span->executed;
		taken += span->taken;
	}
	return taken;
}

/* What did not run is read as the symbols say, up to *@limit. False if they say it is data. */
static bool follow_symbols(struct annotation *annotation, u64 *limit)
{
	const struct image *image = annotation->function->binary->image;
	u64 change;
	enum content content = symbols_content(image, annotation->offset, &change);

	*limit = min(*limit, change);
	if (content == CONTENT_A64)
		annotation->isa = ISA_A64;
	else if (content == CONTENT_A32)
		annotation->isa = ISA_A32;
	else if (content == CONTENT_T32)
		annotation->isa = ISA_T32;
	return content != CONTENT_DATA;
}

/* The widest aligned unit, up to a word. */
static u8 data_size(u64 address, u64 left)
{
	if (left >= 4 && address % 4 == 0)
		return 4;
	return left >= 2 && address % 2 == 0 ? 2 : 1;
}

static struct location locate_target(const struct function *function, u64 target)
{
	const struct binary *binary = function->binary;
	u64 offset = target - function->address + function->start;

	if (binary->layout.segments.count && !elf_layout_offset(&binary->layout, target, &offset))
		offset = NO_OFFSET;
	return binary_locate(binary, offset < binary->image->size ? offset : NO_OFFSET, target);
}

static void take_links(struct annotation *annotation, struct annotated *line)
{
	const struct function *function = annotation->function;

	for (; annotation->link < function->link_count; annotation->link++) {
		const struct link *link = &function->links[annotation->link];

		if (link->from >= annotation->offset)
			break;
		if (!line->link_count++)
			line->links = link;
	}
}

bool annotation_next(struct annotation *annotation, struct annotated *line)
{
	const struct function *function = annotation->function;
	u64 offset = annotation->offset, limit;
	bool code;

	if (offset >= annotation->end)
		return false;
	limit = enter_spans(annotation);
	code = annotation->count || follow_symbols(annotation, &limit);
	*line = (struct annotated){ .address = function->address + offset - function->start,
				    .code = function->binary->image->data + offset,
				    .isa = annotation->isa,
				    .count = annotation->count };
	if (code &&
	    insn_decode(line->isa, line->code, limit - offset, line->address, &line->insn)) {
		insn_apply_it(&line->insn, &annotation->it_left);
	} else {
		line->data = true;
		line->insn.size = data_size(line->address, limit - offset);
		annotation->it_left = 0;
	}
	if (annotated_is_direct(line))
		line->target = locate_target(function, line->insn.target);
	annotation->offset += line->insn.size;
	line->taken = leave_spans(annotation);
	take_links(annotation, line);
	return true;
}
