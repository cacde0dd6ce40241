// SPDX-License-Identifier: MIT
#include "analysis/profile/branch_check.h"

#include "image/elf.h"
#include "image/symbols.h"

bool branch_check_isa(const struct mapping *mapping, u64 address, enum isa *isa)
{
	const struct image *image = mapping->image;
	const struct elf_layout *layout =
		image->data && !image->generated ? image_layout(image, ERROR_IGNORED) : NULL;
	u64 end;

	if (!layout || !elf_layout_isa(layout, isa))
		return false;
	if (*isa == ISA_A32 &&
	    symbols_content(image, mapping_offset(mapping, address), &end) == CONTENT_T32)
		*isa = ISA_T32;
	return true;
}

static bool decode_at(const struct mapping *mapping, u64 address, enum isa isa, struct insn *insn)
{
	size_t size;
	const u8 *code = mapping_code(mapping, address, &size);

	return code && insn_decode(isa, code, size, address, insn);
}

enum verdict branch_check(const struct sampled_branch *branch, enum isa isa, struct insn *insn)
{
	bool possible;

	if (!branch->from_mapping || !decode_at(branch->from_mapping, branch->from, isa, insn))
		return VERDICT_NO_CODE;
	if (branch->flags & BRANCH_EXCEPTION)
		possible = true;
	else if (branch->flags & BRANCH_NOT_TAKEN)
		possible = insn->kind != INSN_NONE && (insn->conditional || isa == ISA_T32);
	else if (insn->kind == INSN_NONE)
		possible = false;
	else
		possible =
			insn->indirect || insn->kind == INSN_SYSCALL || insn->target == branch->to;
	return possible ? VERDICT_POSSIBLE : VERDICT_IMPOSSIBLE;
}

/* A system call comes back, and leaves no record if only user space's branches are recorded. */
static bool can_fall_through(const struct insn *insn, u64 next)
{
	return insn->kind == INSN_NONE || insn->kind == INSN_SYSCALL || insn->conditional ||
	       (!insn->indirect && insn->target == next);
}

enum verdict branch_check_range(const struct sampled_branch *branch, enum isa isa,
				struct code_range *whole, struct code_range *last_block)
{
	const struct mapping *mapping = branch->from_mapping;
	unsigned int it_left = 0;
	struct insn insn;

	if (branch->from - branch->start > SAMPLED_RANGE_MAX)
		return VERDICT_IMPOSSIBLE;
	/* Generated and patched code is in many small mappings. */
	if (branch->start_mapping != mapping)
		return VERDICT_NO_CODE;
	*whole = *last_block = (struct code_range){ branch->start, branch->from, 0 };
	for (u64 at = branch->start; at != branch->from;) {
		if (!decode_at(mapping, at, isa, &insn))
			return VERDICT_NO_CODE;
		insn_apply_it(&insn, &it_left);
		if (insn.size > branch->from - at || !can_fall_through(&insn, at + insn.size))
			return VERDICT_IMPOSSIBLE;
		at += insn.size;
		whole->instructions++;
		last_block->instructions++;
		if (insn.kind != INSN_NONE)
			*last_block = (struct code_range){ at, branch->from, 0 };
	}
	return VERDICT_POSSIBLE;
}
