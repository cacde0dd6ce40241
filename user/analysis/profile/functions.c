// SPDX-License-Identifier: MIT
#include "analysis/profile/functions.h"

#include <stdio.h>

/* In code without symbols, this much code that did not run separates two functions. */
#define HOLE_MAX (16 * KIB)

struct function function_make(const struct binary *binary, const struct symbol *symbol, u64 start,
			      u64 runtime)
{
	struct function function = { .binary = binary,
				     .symbol = symbol,
				     .start = start,
				     .end = symbol ? symbol->end : start,
				     .address = binary_address(binary, start, runtime),
				     .runtime = runtime };

	if (!symbol && binary->image->data)
		snprintf(function.label, sizeof(function.label), "0x%" PRIx64, function.address);
	else if (!symbol)
		strcpy(function.label, UNKNOWN_NAME);
	return function;
}

/* Returns the function of the symbol at @offset, or else one that starts there. */
static struct function function_at(const struct binary *binary, u64 offset, u64 runtime)
{
	const struct symbol *symbol = symbols_find(binary->image, offset);
	u64 start = symbol ? symbol->start : offset;

	return function_make(binary, symbol, start, runtime - (offset - start));
}

const char *function_name(const struct function *function)
{
	return function->symbol ? symbol_name(function->symbol) : function->label;
}

char *function_title(const struct function *function, const char *image_path)
{
	const char *image = basename(image_path);

	if (symbol_has_name(function->symbol))
		return xstrdup(function_name(function));
	if (!function->binary->image->data)
		return xasprintf(*image == '[' ? "%s" : "[%s]", image);
	return xasprintf("%s+%s", image, function_name(function));
}

/* Gathers one binary's spans and links into functions, in the order of their offsets. */
struct sweep {
	const struct binary *binary;
	size_t span, link; /* the next of each */
	struct function function;
	u64 reach; /* the highest target of the function's own jumps */
	u64 entry; /* its first instruction that runs in place */
	/* How often that ran, and how often the function branched there itself. */
	u64 entered, looped;
};

static void note_branch(struct sweep *sweep, u64 to, u64 count, bool jump)
{
	if (to == sweep->function.start || to == sweep->entry)
		sweep->looped += count;
	if (jump && !sweep->function.symbol && to > sweep->reach &&
	    !binary_is_entry(sweep->binary, to))
		sweep->reach = to;
}

static void take_links(struct sweep *sweep, u64 end)
{
	const struct binary *binary = sweep->binary;
	struct function *function = &sweep->function;

	for (; sweep->link < binary->links.count; sweep->link++) {
		const struct link *link = &binary->links.at[sweep->link];

		if (link->from >= end)
			break;
		if (link->from < function->start)
			continue;
		if (!function->link_count++)
			function->links = link;
		if (link->to_binary == binary && link->kind != INSN_CALL)
			note_branch(sweep, link->to, link->count, link->kind == INSN_JUMP);
	}
}

static void take_span(struct sweep *sweep)
{
	const struct span *span = &sweep->binary->spans.at[sweep->span++];
	struct function *function = &sweep->function;

	if (!function->span_count++)
		function->spans = span;
	function->end = max(function->end, span->end);
	function->instructions += span->instructions * span->executed;
	function->cycles += span->cycles;
	if (span->start == sweep->entry)
		sweep->entered += span->executed;
	if (span->jump != NO_OFFSET)
		note_branch(sweep, span->jump, span->taken, true);
	take_links(sweep, span->end);
}

/*
 * A function without a symbol extends over all the code that it falls or jumps into, up to the next
 * known entry.
 */
static bool continues(const struct sweep *sweep, const struct span *span)
{
	const struct function *function = &sweep->function;

	if (span->start < function->end)
		return true;
	if (function->symbol || span->start > max(function->end, sweep->reach) ||
	    span->start - function->end > HOLE_MAX || binary_is_entry(sweep->binary, span->start))
		return false;
	return symbols_from(sweep->binary->image, function->start) ==
		       symbols_from(sweep->binary->image, span->start) &&
	       !symbols_find(sweep->binary->image, span->start);
}

/* Linux emulates reads of some system registers, but never of the thread pointer. */
static bool may_be_emulated(u32 instruction)
{
	return (instruction & A64_MRS_MASK) == A64_MRS && (instruction & ~31U) != A64_MRS_TPIDR_EL0;
}

/*
 * An instruction that has a kprobe runs somewhere else, and one that is emulated is not traced.
 * @lowest is the first that ran.
 */
static u64 first_in_place(const struct function *function, u64 lowest)
{
	const struct image *image = function->binary->image;
	u64 next = function->start + sizeof(u32);
	u32 first =
		image->data && next <= image->size ? load_le32(image->data + function->start) : 0;

	if (function->runtime > INT64_MAX)
		return first == A64_KPROBE_BREAKPOINT ? next : function->start;
	return lowest == next && may_be_emulated(first) ? next : function->start;
}

static void take_function(struct sweep *sweep)
{
	const struct binary *binary = sweep->binary;
	const struct span *first = &binary->spans.at[sweep->span];

	sweep->function = function_at(binary, first->start, first->runtime);
	sweep->entry = first_in_place(&sweep->function, first->start);
	sweep->reach = sweep->entered = sweep->looped = 0;
	do {
		take_span(sweep);
	} while (sweep->span < binary->spans.count &&
		 continues(sweep, &binary->spans.at[sweep->span]));
	/* The trace may end just after a branch back, so @looped can exceed @entered. */
	if (sweep->function.symbol || binary_is_entry(binary, sweep->function.start))
		sweep->function.calls = sweep->entered - min(sweep->entered, sweep->looped);
}

static void mark_sampled(struct function *function)
{
	function->sampled_instructions = function->instructions;
	function->instructions = function->calls = 0;
}

/* Samples do not show where a function without a symbol begins, so nearby ones are grouped. */
static bool is_near(const struct function *function, const struct hit *hit)
{
	const struct image *image = function->binary->image;

	return !function->symbol && !symbols_find(image, hit->offset) &&
	       symbols_from(image, function->start) == symbols_from(image, hit->offset) &&
	       (!image->data || hit->offset - function->end < HOLE_MAX);
}

/* The binary's traced functions are at the end of the list, from index @next on. */
static void take_hits(struct functions *functions, const struct binary *binary, size_t next)
{
	const size_t traced = functions->list.count;
	struct function *function = NULL;

	vec_for_each(hit, &binary->hits) {
		while (next < traced && functions->list.at[next].end <= hit->offset) {
			function = NULL;
			next++;
		}
		if (next < traced && functions->list.at[next].start <= hit->offset) {
			function = &functions->list.at[next];
		} else if (!function || (hit->offset >= function->end && !is_near(function, hit))) {
			vec_push(&functions->list, function_at(binary, hit->offset, hit->runtime));
			function = vec_last(&functions->list);
		}
		function->end = max(function->end, hit->offset + 1);
		if (!function->hit_count++)
			function->hits = hit;
		sample_weight_add(&function->samples, hit->samples);
	}
}

static int hottest_first(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->instructions != b->instructions)
		return compare(b->instructions, a->instructions);
	if (a->samples.period != b->samples.period)
		return compare(b->samples.period, a->samples.period);
	if (a->sampled_instructions != b->sampled_instructions)
		return compare(b->sampled_instructions, a->sampled_instructions);
	return compare(a->binary->index, b->binary->index) ?: compare(a->start, b->start);
}

void functions_from_profile(struct functions *functions, const struct profile *profile)
{
	const struct binary *binary;

	*functions = (struct functions){ .instructions = profile->instructions,
					 .cycles = profile->cycles,
					 .traced = profile->instructions ||
						   !(profile->samples.event ||
						     profile->branches.summary.records),
					 .sampled = profile->samples.event,
					 .branches = profile->branches.summary };
	if (profile->samples.operations.total.samples)
		functions->operations = &profile->samples.operations;
	binaries_from_profile(&functions->binaries, profile);
	table_for_each(binary, &functions->binaries) {
		struct sweep sweep = { .binary = binary };
		size_t first = functions->list.count;

		while (sweep.span < binary->spans.count) {
			take_function(&sweep);
			if (!functions->traced)
				mark_sampled(&sweep.function);
			vec_push(&functions->list, sweep.function);
		}
		take_hits(functions, binary, first);
	}
	vec_sort(&functions->list, hottest_first);
}

/* Adds the function at @offset, which ends by @limit, and returns where it ends. */
static u64 add_idle(struct functions *functions, const struct binary *binary, u64 offset, u64 limit)
{
	const struct symbol *symbol = symbols_from(binary->image, offset);
	struct function *last = functions->list.count ? vec_last(&functions->list) : NULL;

	if (symbol && symbol->start <= offset) {
		limit = min(limit, symbol->end);
	} else {
		limit = symbol ? min(limit, symbol->start) : limit;
		symbol = NULL;
	}
	/* Padding goes with the function before it, as in objdump. */
	if (symbol || !last || last->end != offset ||
	    !code_is_padding(binary->isa, binary->image->data + offset, limit - offset))
		vec_push(&functions->list, function_make(binary, symbol, offset,
							 binary_address(binary, offset, offset)));
	vec_last(&functions->list)->end = limit;
	return limit;
}

int functions_from_image(struct functions *functions, const struct image *image, struct error *err)
{
	struct binary *binary;
	u64 offset = 0;

	*functions = (struct functions){ .binaries = TABLE(struct binary, image) };
	binary = table_get(&functions->binaries, &image);
	if (elf_layout_read(&binary->layout, image, err))
		return -1;
	binary->isa_known = elf_layout_isa(&binary->layout, &binary->isa);
	if (!binary->isa_known)
		return fail(err, "%s is for another processor: give a file for " ELF_MACHINES,
			    image->name);
	vec_for_each(code, &binary->layout.code) {
		if (code->offset > image->size || code->size > image->size - code->offset)
			return fail(err, "%s is truncated or holds no code: give the whole program",
				    image->name);
		for (offset = max(offset, code->offset); offset < code->offset + code->size;)
			offset = add_idle(functions, binary, offset, code->offset + code->size);
	}
	if (!functions->list.count)
		return fail(err, "%s holds no code: give a program or a library", image->name);
	return 0;
}

void functions_free(struct functions *functions)
{
	binaries_free(&functions->binaries);
	vec_free(&functions->list);
}
