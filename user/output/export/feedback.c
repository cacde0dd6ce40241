// SPDX-License-Identifier: MIT
/* Writes text profiles for AutoFDO, llvm-profgen and BOLT. Each has its own address base. */
#include "analysis/profile/feedback.h"
#include "image/debug_file.h"
#include "image/lines.h"
#include "output/export/export.h"

/* llvm-profgen always assumes 4 KiB pages, and uses address 1 for code in other binaries. */
#define PROFGEN_PAGE_SIZE 4096
#define PROFGEN_EXTERNAL 1
#define AUTOFDO_DWARF_MAX 4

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

/*
 * For `create_llvm_prof --profiler=text` and create_gcov. Up to 0.19, addresses are relative to the
 * first segment. Later versions use file offsets. A profile cannot say which it holds.
 */
static void autofdo_0_19_write(FILE *out, const struct feedback *feedback)
{
	write_autofdo(out, feedback, first_segment(feedback));
}

static void autofdo_0_20_write(FILE *out, const struct feedback *feedback)
{
	write_autofdo(out, feedback, (struct origin){ .file = &feedback->binary->layout });
}

static bool autofdo_versions_agree(const struct feedback *feedback)
{
	const struct origin file = { .file = &feedback->binary->layout };

	vec_for_each(range, &feedback->ranges)
		if (rebase(file, range->first) != rebase(first_segment(feedback), range->first))
			return false;
	return true;
}

/* For `llvm-profgen --unsymbolized-profile`. Addresses are relative to the page in which the first
 * executable segment begins. */
static void profgen_write(FILE *out, const struct feedback *feedback)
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
 * For `llvm-bolt --pa`. BOLT takes link addresses. A fall-through counts every edge between its
 * ends, so the ranges must not overlap. BOLT has no edge for a return, so a call falls through to
 * the next instruction.
 */
static void bolt_write(FILE *out, const struct feedback *feedback)
{
	vec_for_each(branch, &feedback->branches) {
		if (branch->kind != INSN_JUMP && branch->kind != INSN_CALL)
			continue;
		fputc('B', out);
		write_bolt_address(out, branch->from);
		write_bolt_address(out, branch->to);
		fprintf(out, " %" PRIu64 " %" PRIu64 "\n", branch->count, branch->mispredicted);
	}
	vec_for_each(range, &feedback->ranges) {
		write_fall_through(out, range->first, range->last, range->count);
		write_fall_through(out, range->last, range->next, range->onward);
	}
}

struct feedback_format {
	void (*write)(FILE *out, const struct feedback *feedback);
	bool any_autofdo; /* the profile must suit every version */
};

const struct feedback_format autofdo_format = { autofdo_0_19_write, true };
const struct feedback_format autofdo_0_19_format = { autofdo_0_19_write, false };
const struct feedback_format autofdo_0_20_format = { autofdo_0_20_write, false };
const struct feedback_format profgen_format = { profgen_write, false };
const struct feedback_format bolt_format = { bolt_write, false };

/* That of its hottest function that has lines. Zero, after a warning, if none has. */
static unsigned int check_lines(const struct export_job *job, const struct functions *functions,
				const struct binary *binary)
{
	struct error lack;

	vec_for_each(function, &functions->list)
		if (function->binary == binary &&
		    lines_dwarf_version(binary->image, function->start))
			return lines_dwarf_version(binary->image, function->start);
	if (!lines_check(binary->image, &lack))
		error_format(&lack, "the traced code in %s has no source lines: build it with -g",
			     binary->image->name);
	notify(job->notice, "warning: without DWARF, converting this gives an empty profile; %s",
	       lack.text);
	return 0;
}

/* None of the three tools says why its result is empty. */
static void check_consumer(const struct export_job *job, const struct functions *functions,
			   const struct binary *binary, const struct feedback_format *format)
{
	unsigned int version =
		format->write == bolt_write ? 0 : check_lines(job, functions, binary);

	if (format->write == autofdo_0_19_write && version > AUTOFDO_DWARF_MAX)
		notify(job->notice,
		       "warning: %s has DWARF %u, from which autofdo 0.19 makes an empty profile: build it with -gdwarf-4, or use --format llvm-profgen",
		       binary->image->name, version);
	if (format->write == bolt_write && debug_level(debug_file_of(binary->image)) == DEBUG_NONE)
		notify(job->notice, "warning: %s is stripped, and BOLT needs the unstripped build",
		       binary->image->name);
}

static int check_samples(const struct export_job *job, const struct branch_summary *summary,
			 struct error *err)
{
	if (!summary->records)
		return 0;
	if (summary->filtered)
		return fail(
			err,
			"the records are of only some kinds of branch, so what else ran is not known: record with -b, or with SPE and no filter by event or latency");
	if (summary->rangeless && job->feedback->write != bolt_write)
		return fail(
			err,
			"an input's SPE records lack the previous branch's target, so they give no ranges: use --format bolt");
	notify(job->notice, "this profile is sampled, so its counts are only relative: %s",
	       branch_summary_text(summary).text);
	return 0;
}

static int write_feedback(struct export_job *job, const struct functions *functions,
			  struct error *err)
{
	const struct binary *binary = binary_choice_best(&job->choice, functions, job->notice, err);
	const struct feedback_format *format = job->feedback;
	struct feedback feedback = { 0 };
	int ret = 0;

	if (!binary || check_samples(job, &functions->branches, err))
		return -1;
	feedback_build(&feedback, functions, binary);
	if (!feedback.ranges.count || binary->layout.relocatable) {
		ret = fail(err, "nothing ran in the linked code of %s", binary->image->name);
	} else if (format->any_autofdo && !autofdo_versions_agree(&feedback)) {
		ret = fail(
			err,
			"versions of autofdo need different addresses for %s: use --format autofdo-0.19, as for Debian's, or autofdo-0.20 for any later one",
			binary->image->name);
	} else {
		check_consumer(job, functions, binary, format);
		format->write(job->out, &feedback);
	}
	feedback_free(&feedback);
	return ret;
}

int feedback_export(struct export_job *job, struct error *err)
{
	return export_sum(job, write_feedback, err);
}
