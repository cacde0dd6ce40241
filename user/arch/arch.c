// SPDX-License-Identifier: MIT
#include "arch/arch.h"

#include "arch/rules.h"

static const struct {
	const char *name;
	u8 shortest, longest;
	void (*classify)(const u8 *code, u64 address, struct insn *insn);
} isas[ISA_COUNT] = {
	[ISA_A64] = { "A64", 4, 4, a64_classify },
	[ISA_A32] = { "A32", 4, 4, a32_classify },
	[ISA_T32] = { "T32", 2, 4, t32_classify },
};

bool insn_decode(enum isa isa, const u8 *code, size_t size, u64 address, struct insn *insn)
{
	if (size < isas[isa].shortest || size < insn_size(isa, code))
		return false;
	*insn = (struct insn){ .size = insn_size(isa, code), .target_isa = isa };
	isas[isa].classify(code, address, insn);
	return true;
}

u64 insn_count(enum isa isa, const u8 *code, size_t size)
{
	unsigned int shortest = isas[isa].shortest;
	u64 count = 0;

	if (shortest == isas[isa].longest)
		return size / shortest;
	for (size_t at = 0; at + shortest <= size; at += insn_size(isa, code + at))
		count++;
	return count;
}

const char *isa_name(enum isa isa)
{
	return isas[isa].name;
}
