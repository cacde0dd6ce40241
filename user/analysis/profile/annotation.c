// SPDX-License-Identifier: MIT
#include "analysis/profile/annotation.h"

static int end_order(const void *left, const void *right)
{
	const struct span *const *a = left, *const *b = right;

	return compare((*a)->end, (*b)->end);
}

struct annotation annotation_begin(const struct function *function, unsigned int details)
{
	const struct image *image = function->binary->image;
	u64 held = min(image->size, image_next_hole(image, function->start).start);
	u64 size = function_has_code(function) ? held : 0;
	struct annotation annotation = {
		.function = function,
		.with_source = details & WITH_SOURCE,
		.loops = details & WITH_LOOPS ? loops_find(function) : (loops_t){ 0 },
		.offset = function->start,
		.end = min(function->end, size),
		/* If only samples define the function, its last instruction may overhang. */
		.code_end =
			function->hit_count && !function->symbol ? size : min(function->end, size),
		.isa = function->span_count ? function->spans->isa : function->binary->isa,
	};

	for (size_t i = 0; i < function->span_count; i++)
		vec_push(&annotation.by_end, &function->spans[i]);
	vec_sort(&annotation.by_end, end_order);
	return annotation;
}

void annotation_end(struct annotation *annotation)
{
	vec_free(&annotation->loops);
	vec_free(&annotation->by_end);
}

/* Returns the start of the next span, which is a known instruction boundary. */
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
	return annotation->code_end;
}

/* @line ends at the current offset. */
static void leave_spans(struct annotation *annotation, struct annotated *line)
{
	for (; annotation->ended < annotation->by_end.count; annotation->ended++) {
		const struct span *span = annotation->by_end.at[annotation->ended];

		if (span->end > annotation->offset)
			break;
		annotation->count -= span->executed;
		line->taken += span->taken;
		line->cycles += span->cycles;
	}
}

/*
 * For code that did not run, takes the instruction set from the symbols, and lowers *@limit to
 * where that changes. Returns false if the symbols mark it as data.
 */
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

/* Returns the size of the widest aligned unit that fits, up to a word. */
static u8 data_size(u64 address, u64 left)
{
	if (left >= 4 && address % 4 == 0)
		return 4;
	return left >= 2 && address % 2 == 0 ? 2 : 1;
}

static void locate_target(const struct function *function, struct annotated *line)
{
	const struct binary *binary = function->binary;
	u64 target = line->insn.target, offset = target - function->address + function->start;

	if (binary->layout.segments.count && !elf_layout_offset(&binary->layout, target, &offset))
		offset = NO_OFFSET;
	if (offset < binary->image->size)
		line->target_offset = offset;
	line->target = binary_locate(binary, line->target_offset, target);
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

static void take_hits(struct annotation *annotation, struct annotated *line)
{
	const struct function *function = annotation->function;

	while (annotation->hit < function->hit_count &&
	       function->hits[annotation->hit].offset < annotation->offset)
		sample_weight_add(&line->samples, function->hits[annotation->hit++].samples);
}

static void take_loop(struct annotation *annotation, struct annotated *line)
{
	const loops_t *loops = &annotation->loops;

	if (annotation->loop < loops->count && loops->at[annotation->loop].head == line->offset)
		line->loop = loops->at[annotation->loop++];
}

bool annotation_next(struct annotation *annotation, struct annotated *line)
{
	const struct function *function = annotation->function;
	u64 offset = annotation->offset, limit;
	const struct instruction_version *ran =
		code_versions_find(&function->binary->versions, offset);
	bool code;

	if (offset >= annotation->end)
		return false;
	limit = enter_spans(annotation);
	code = annotation->count || follow_symbols(annotation, &limit);
	*line = (struct annotated){ .offset = offset,
				    .target_offset = NO_OFFSET,
				    .address = function->address + offset - function->start,
				    .code = ran ? ran->code :
						  function->binary->image->data + offset,
				    .changed = ran && ran->changed,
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
		locate_target(function, line);
	if (annotation->with_source && !line->data)
		line->source = lines_find(function->binary->image, offset);
	annotation->offset += line->insn.size;
	leave_spans(annotation, line);
	take_links(annotation, line);
	take_hits(annotation, line);
	take_loop(annotation, line);
	return true;
}
