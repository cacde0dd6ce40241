// SPDX-License-Identifier: MIT
#include "input/spe.h"

static u32 branch_flags(const struct operation *branch)
{
	u32 flags = operation_saw(branch, OPERATION_MISPREDICTED) ? BRANCH_MISPREDICTED :
								    BRANCH_PREDICTED;

	if (operation_saw(branch, OPERATION_NOT_TAKEN))
		flags |= BRANCH_NOT_TAKEN;
	if (operation_has(branch, FIELD_TARGET) && branch->target_el != branch->el)
		flags |= BRANCH_EXCEPTION;
	return flags;
}

/* An operation that did not retire may be on a path that the program never took. */
static size_t list_branches(const struct operation *operation, struct branch_record *branches)
{
	const u64 *fields = operation->fields;
	size_t count = 0;

	if (!operation_saw(operation, OPERATION_RETIRED))
		return 0;
	if (operation->kind == OPERATION_BRANCH)
		branches[count++] = (struct branch_record){ fields[FIELD_PC], fields[FIELD_TARGET],
							    .flags = branch_flags(operation) };
	if (fields[FIELD_PREVIOUS_TARGET])
		branches[count++] = (struct branch_record){ .to = fields[FIELD_PREVIOUS_TARGET] };
	return count;
}

void spe_sample_fill(struct sample *sample, struct spe_sample *parts,
		     const struct spe_sources *sources)
{
	struct operation *operation = &parts->operation;

	if (operation->kind == OPERATION_LOAD)
		operation->source = spe_source(sources, operation);
	sample->address = operation->fields[FIELD_PC];
	sample->kernel = operation->el;
	sample->operation = operation;
	sample->branches = parts->branches;
	sample->branch_count = list_branches(operation, parts->branches);
}
