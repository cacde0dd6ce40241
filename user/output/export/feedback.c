// SPDX-License-Identifier: MIT
#include "output/export/feedback.h"

/* llvm-profgen always assumes 4 KiB pages, and uses address 1 for code in other binaries. */
#define PROFGEN_PAGE_SIZE 4096
#define PROFGEN_EXTERNAL 1

/* The base of a format's addresses: the start of @file, or else the link address @base. */
struct origin {
	const struct elf_layout *file;
	u64 base;
};

static u64 rebase(struct origin origin, u64 address)
{
	u64 offset;

	if (origin.file && elf_layout_offset(origin.file, address, &offset))
		return offset;
	return address - origin.base;
}

static void write_ranges(FILE *out, const struct feedback *feedback, struct origin origin)
{
	fprintf(out, "%zu\n", feedback->ranges.count);
	vec_for_each(range, &feedback->ranges)
		fprintf(out, "%" PRIx64 "-%" PRIx64 ":%" PRIu64 "\n", rebase(origin, range->first),
			rebase(origin, range->last), range->count);
}

/* A branch from another binary gets the source @external, or is omitted if that is OUTSIDE. */
static void write_branches(FILE *out, const struct feedback *feedback, struct origin origin,
			   u64 external)
{
	size_t count = 0;

	vec_for_each(branch, &feedback->branches)
		count += branch->to != OUTSIDE && (branch->from != OUTSIDE || external != OUTSIDE);
	fprintf(out, "%zu\n", count);
	vec_for_each(branch, &feedback->branches) {
		u64 from = branch->from == OUTSIDE ? external : branch->from;

		if (from != OUTSIDE && branch->to != OUTSIDE)
			fprintf(out, "%" PRIx64 "->%" PRIx64 ":%" PRIu64 "\n", rebase(origin, from),
				rebase(origin, branch->to), branch->count);
	}
}

/* The format has a list of single addresses between the ranges and branches. Ours is empty. */
static void write_autofdo(FILE *out, const struct feedback *feedback, struct origin origin)
{
	write_ranges(out, feedback, origin);
	fputs("0\n", out);
	write_branches(out, feedback, origin, OUTSIDE);
}

static struct origin first_segment(const struct feedback *feedback)
{
	return (struct origin){ .base = feedback->binary->layout.segments.at->address };
}

void autofdo_0_19_write(FILE *out, const struct feedback *feedback)
{
	write_autofdo(out, feedback, first_segment(feedback));
}

void autofdo_0_20_write(FILE *out, const struct feedback *feedback)
{
	write_autofdo(out, feedback, (struct origin){ .file = &feedback->binary->layout });
}

bool autofdo_versions_agree(const struct feedback *feedback)
{
	const struct origin file = { .file = &feedback->binary->layout };

	vec_for_each(range, &feedback->ranges)
		if (rebase(file, range->first) != rebase(first_segment(feedback), range->first))
			return false;
	return true;
}

/* Addresses are relative to the page in which the first executable segment begins. */
void profgen_write(FILE *out, const struct feedback *feedback)
{
	struct origin page = { 0 };

	vec_for_each(segment, &feedback->binary->layout.segments) {
		page.base = segment->address - segment->address % PROFGEN_PAGE_SIZE;
		if (segment->executable)
			break;
	}
	write_ranges(out, feedback, page);
	write_branches(out, feedback, page, PROFGEN_EXTERNAL);
}

static void write_fall_through(FILE *out, u64 from, u64 to, u64 count)
{
	if (count && to > from)
		fprintf(out, "F %" PRIx64 " %" PRIx64 " %" PRIu64 "\n", from, to, count);
}

static void write_bolt_address(FILE *out, u64 address)
{
	if (address == OUTSIDE)
		fputs(" X:0", out);
	else
		fprintf(out, " %" PRIx64, address);
}

/*
 * BOLT takes link addresses. A fall-through counts every edge between its ends, so the ranges must
 * not overlap. BOLT has no edge for a return, so a call falls through to the next instruction.
 */
void bolt_write(FILE *out, const struct feedback *feedback)
{
	vec_for_each(branch, &feedback->branches) {
		if (branch->kind != INSN_JUMP && branch->kind != INSN_CALL)
			continue;
		fputc('B', out);
		write_bolt_address(out, branch->from);
		write_bolt_address(out, branch->to);
		/* A trace does not say which were mispredicted. */
		fprintf(out, " %" PRIu64 " 0\n", branch->count);
	}
	vec_for_each(range, &feedback->ranges) {
		write_fall_through(out, range->first, range->last, range->count);
		write_fall_through(out, range->last, range->next, range->onward);
	}
}
