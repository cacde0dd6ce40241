// SPDX-License-Identifier: MIT
#include "output/feedback.h"

/* llvm-profgen's page, whatever the target's, and its address for all code of other binaries. */
#define PROFGEN_PAGE_SIZE 4096
#define PROFGEN_EXTERNAL 1

static void write_ranges(FILE *out, const struct feedback *feedback, u64 base)
{
	fprintf(out, "%zu\n", feedback->stretches.count);
	vec_for_each(stretch, &feedback->stretches)
		fprintf(out, "%" PRIx64 "-%" PRIx64 ":%" PRIu64 "\n", stretch->first - base,
			stretch->last - base, stretch->count);
}

/* One that comes from outside is from @external, or is left out if that is OUTSIDE. */
static void write_branches(FILE *out, const struct feedback *feedback, u64 base, u64 external)
{
	size_t count = 0;

	vec_for_each(branch, &feedback->transfers)
		count += branch->to != OUTSIDE && (branch->from != OUTSIDE || external != OUTSIDE);
	fprintf(out, "%zu\n", count);
	vec_for_each(branch, &feedback->transfers) {
		u64 from = branch->from == OUTSIDE ? external : branch->from;

		if (from != OUTSIDE && branch->to != OUTSIDE)
			fprintf(out, "%" PRIx64 "->%" PRIx64 ":%" PRIu64 "\n", from - base,
				branch->to - base, branch->count);
	}
}

/* From the first segment. Between the ranges and the branches come single addresses: none. */
void autofdo_write(FILE *out, const struct feedback *feedback)
{
	u64 base = feedback->binary->layout.segments.at->address;

	write_ranges(out, feedback, base);
	fputs("0\n", out);
	write_branches(out, feedback, base, OUTSIDE);
}

/* From the page in which the first executable segment begins. */
void profgen_write(FILE *out, const struct feedback *feedback)
{
	u64 base = 0;

	vec_for_each(segment, &feedback->binary->layout.segments) {
		base = segment->address - segment->address % PROFGEN_PAGE_SIZE;
		if (segment->executable)
			break;
	}
	write_ranges(out, feedback, base);
	write_branches(out, feedback, base, PROFGEN_EXTERNAL);
}

static void write_fall_through(FILE *out, u64 from, u64 to, u64 count)
{
	if (count && to > from)
		fprintf(out, "F %" PRIx64 " %" PRIx64 " %" PRIu64 "\n", from, to, count);
}

static void write_bolt_place(FILE *out, u64 address)
{
	if (address == OUTSIDE)
		fputs(" X:0", out);
	else
		fprintf(out, " %" PRIx64, address);
}

/*
 * At link addresses. A fall-through counts the edges between its ends, so each is given once.
 * BOLT has no edge for a return: what follows a call is a fall-through from it.
 */
void bolt_write(FILE *out, const struct feedback *feedback)
{
	vec_for_each(branch, &feedback->transfers) {
		if (branch->kind != INSN_JUMP && branch->kind != INSN_CALL)
			continue;
		fputc('B', out);
		write_bolt_place(out, branch->from);
		write_bolt_place(out, branch->to);
		/* A trace does not say which were mispredicted. */
		fprintf(out, " %" PRIu64 " 0\n", branch->count);
	}
	vec_for_each(stretch, &feedback->stretches) {
		write_fall_through(out, stretch->first, stretch->last, stretch->count);
		write_fall_through(out, stretch->last, stretch->next, stretch->onward);
	}
}
