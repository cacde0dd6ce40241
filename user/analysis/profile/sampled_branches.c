// SPDX-License-Identifier: MIT
/*
 * A stack of N taken branches gives N edges, and the N - 1 ranges between them. Equal records are
 * added up first, so that each is checked against the code only once in a batch.
 */
#include "analysis/profile/branch_check.h"
#include "analysis/profile/profile.h"
#include "analysis/location.h"
#include "base/figures.h"
#include "image/elf_file.h"

#define PENDING_MAX 131072

struct pending_branch {
	struct sampled_branch branch;
	u64 count;
	struct branch_outcomes outcomes;
};

void branch_summary_add(struct branch_summary *sum, const struct branch_summary *more)
{
	sum->records += more->records;
	sum->ranges += more->ranges;
	sum->impossible += more->impossible;
	sum->no_code += more->no_code;
	sum->stacks |= more->stacks;
	sum->previous |= more->previous;
	sum->filtered |= more->filtered;
	sum->rangeless |= more->rangeless || (more->records && !more->stacks && !more->previous);
	sum->predictions |= more->predictions;
	sum->cycles |= more->cycles;
}

struct error branch_summary_text(const struct branch_summary *summary)
{
	struct error text;

	error_format(&text,
		     COUNT_FORMAT " gave " COUNT_FORMAT "; %" PRIu64 " dropped as impossible",
		     COUNT_OF(summary->records, "sampled branch record"),
		     COUNT_OF(summary->ranges, "range"), summary->impossible);
	if (summary->no_code)
		error_append(&text, ", and %" PRIu64 " in code that is not available",
			     summary->no_code);
	return text;
}

static void drop(struct sampled_branches *sampled, const struct pending_branch *pending,
		 enum verdict verdict)
{
	const struct mapping *mapping = pending->branch.from_mapping;
	u64 from = pending->branch.from;

	if (verdict == VERDICT_NO_CODE) {
		sampled->summary.no_code += pending->count;
		return;
	}
	sampled->summary.impossible += pending->count;
	for (u64 i = 0; i < pending->count; i++)
		losses_add(sampled->losses,
			   &(struct gap){ .reason = GAP_IMPOSSIBLE_BRANCH,
					  .cpu = NO_CPU,
					  .has_address = true,
					  .address = from,
					  .image = mapping->image,
					  .offset = mapping_offset(mapping, from) });
}

static void add_edge(struct profile *profile, const struct pending_branch *pending,
		     enum insn_kind kind)
{
	const struct sampled_branch *branch = &pending->branch;

	if (!(branch->flags & (BRANCH_EXCEPTION | BRANCH_NOT_TAKEN)))
		profile_add_edge(
			profile,
			(struct edge_count){ branch->from_mapping ?: &profile->branches.outside,
					     branch->to_mapping, branch->from, branch->to,
					     pending->count, kind, pending->outcomes });
}

/* A callback's entries must count, even if the library that calls it is not available. */
static void add_unchecked_edge(struct profile *profile, const struct pending_branch *pending)
{
	const struct mapping *to = pending->branch.to_mapping;
	const struct symbol *symbol;
	u64 offset;

	if (!to || !to->image->data)
		return;
	offset = mapping_offset(to, pending->branch.to);
	symbol = symbols_find(to->image, offset);
	add_edge(profile, pending, symbol && symbol->start == offset ? INSN_CALL : INSN_RETURN);
}

/* An interrupt or a fault comes before the instruction that it names, and a system call after. */
static void add_range(struct profile *profile, const struct pending_branch *pending,
		      struct code_range code, enum isa isa, const struct insn *last)
{
	u32 flags = pending->branch.flags;
	bool ran = !(flags & BRANCH_EXCEPTION) || last->kind == INSN_SYSCALL ||
		   last->kind == INSN_EXCEPTION_RETURN;

	profile_add_range(profile,
			  (struct range_count){
				  .mapping = pending->branch.from_mapping,
				  .start = code.start,
				  .end = code.end + (ran ? last->size : 0),
				  .isa = isa,
				  .cut = !ran || last->kind == INSN_SYSCALL,
				  .instructions = code.instructions + ran,
				  .executed = pending->count,
				  .taken = ran && !(flags & BRANCH_NOT_TAKEN) ? pending->count : 0,
			  });
}

/*
 * SPE samples every branch alike, taken or not, so a range would count its first blocks once for
 * each branch in it. Only its last block counts.
 */
static void add_branch(struct profile *profile, struct pending_branch *pending, enum isa isa,
		       const struct insn *insn)
{
	const struct sampled_branch *branch = &pending->branch;
	struct code_range whole, block = { branch->from, branch->from, 0 }, alone = block;
	enum verdict verdict =
		branch->start ? branch_check_range(branch, isa, &whole, &block) : VERDICT_NO_CODE;

	if (verdict == VERDICT_POSSIBLE) {
		profile->branches.summary.ranges += pending->count;
		add_range(profile, pending, branch->coverage == BRANCHES_ONE ? block : whole, isa,
			  insn);
	} else {
		if (branch->start)
			drop(&profile->branches, pending, verdict);
		if (branch->coverage != BRANCHES_TAKEN)
			add_range(profile, pending, alone, isa, insn);
		pending->outcomes.cycles = pending->outcomes.timed = 0;
	}
	profile->branches.summary.cycles |= pending->outcomes.timed > 0;
	add_edge(profile, pending, insn->kind);
}

static void check(struct profile *profile, struct pending_branch *pending)
{
	struct sampled_branches *sampled = &profile->branches;
	const struct sampled_branch *branch = &pending->branch;
	enum verdict verdict = VERDICT_NO_CODE;
	enum isa isa = sampled->isa;
	struct insn insn;

	if (branch->from_mapping &&
	    (branch_check_isa(branch->from_mapping, branch->from, &isa) ||
	     (sampled->isa_known && !image_is_elf(branch->from_mapping->image))))
		verdict = branch_check(branch, isa, &insn);
	if (verdict == VERDICT_POSSIBLE) {
		add_branch(profile, pending, isa, &insn);
		return;
	}
	/* The way back from a kernel that is not sampled is no loss. */
	if (verdict == VERDICT_IMPOSSIBLE || branch->from_mapping ||
	    !(branch->flags & BRANCH_EXCEPTION))
		drop(sampled, pending, verdict);
	if (verdict == VERDICT_NO_CODE)
		add_unchecked_edge(profile, pending);
}

/* A dump of the kernel's memory and generated code do not name their instruction set. */
static void learn_isa(struct sampled_branches *sampled, const struct sampled_branch *branch)
{
	enum isa isa;

	if (!sampled->isa_known && branch->from_mapping &&
	    branch_check_isa(branch->from_mapping, branch->from, &isa) && isa != ISA_A32 &&
	    isa != ISA_T32) {
		sampled->isa = isa;
		sampled->isa_known = true;
	}
}

void sampled_branches_finish(struct profile *profile)
{
	struct sampled_branches *sampled = &profile->branches;
	struct pending_branch *pending;

	table_for_each(pending, &sampled->pending)
		learn_isa(sampled, &pending->branch);
	table_for_each(pending, &sampled->pending)
		check(profile, pending);
	table_clear(&sampled->pending);
}

static const struct mapping *mapping_at(const struct sample *sample, u64 address)
{
	if (!address)
		return NULL;
	return thread_view_find(&sample->view, address);
}

/* Without `-j save_type`, an exception shows only by its change of privilege, or a hidden target.
 */
static u32 kind_of(const struct branch_record *record)
{
	if (record->flags & BRANCH_NOT_TAKEN)
		return BRANCH_NOT_TAKEN;
	if (!record->to || (record->from ^ record->to) & BIT(63))
		return BRANCH_EXCEPTION;
	return record->flags & BRANCH_EXCEPTION;
}

/* Returns where the range that led to record @index began, or zero. */
static u64 start_of(const struct sample *sample, size_t index)
{
	const struct branch_record *record = &sample->branches[index], *before = record + 1;

	if (sample->branch_coverage == BRANCHES_FILTERED || index + 1 == sample->branch_count)
		return 0;
	/* The records of the other privilege level may have been left out. */
	return (before->to ^ record->from) & BIT(63) ? 0 : before->to;
}

static void add_record(struct sampled_branches *sampled, const struct sample *sample, size_t index)
{
	const struct branch_record *record = &sample->branches[index];
	struct sampled_branch key = { .start = start_of(sample, index),
				      .from = record->from,
				      .to = record->to,
				      .flags = kind_of(record),
				      .coverage = sample->branch_coverage };
	bool is_stack = !sample->operation;
	struct pending_branch *pending;

	key.start_mapping = mapping_at(sample, key.start);
	key.from_mapping = mapping_at(sample, key.from);
	key.to_mapping = mapping_at(sample, key.to);
	pending = table_get(&sampled->pending, &key);
	pending->count++;
	branch_outcomes_add(&pending->outcomes,
			    (struct branch_outcomes){ !!(record->flags & BRANCH_PREDICTED),
						      !!(record->flags & BRANCH_MISPREDICTED),
						      record->cycles, record->cycles > 0 });
	sampled->summary.records++;
	sampled->summary.stacks |= is_stack;
	sampled->summary.previous |= !is_stack && key.start;
	sampled->summary.filtered |= sample->branch_coverage == BRANCHES_FILTERED;
	sampled->summary.predictions |=
		is_stack && record->flags & (BRANCH_PREDICTED | BRANCH_MISPREDICTED);
}

/* A trace's counts are exact, so nothing is added to them. */
static void add_sample(void *context, const struct event *event)
{
	const struct sample *sample = event->sample;
	struct profile *profile = context;
	struct sampled_branches *sampled = &profile->branches;

	if (!sample->branch_count || profile->samples.input->has_trace ||
	    !samples_allow_event(&profile->samples, sample->event))
		return;
	if (!sampled->outside.image)
		sampled->outside = (struct mapping){
			.end = UINT64_MAX,
			.image = machine_new_image(profile->samples.input->machine, UNKNOWN_NAME)
		};
	for (size_t i = 0; i < sample->branch_count; i++)
		if (sample->branches[i].from)
			add_record(sampled, sample, i);
	if (sampled->pending.entries.count >= PENDING_MAX)
		sampled_branches_finish(profile);
}

void sampled_branches_attach(struct profile *profile, struct pass *pass)
{
	profile->branches.losses = pass->losses;
	profile->branches.pending = TABLE(struct pending_branch, branch);
	if (profile->branches.wanted)
		pass_add(pass,
			 (struct analysis){ BIT(EVENT_SAMPLE), add_sample, .context = profile });
}
