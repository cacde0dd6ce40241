// SPDX-License-Identifier: MIT
#include "arch/arch.h"

#include "arch/rules.h"

/* As insn_word() gives them. MOV of a register to itself is the NOP of older architectures. */
enum {
	T32_NOP = 0xbf00,
	T32_MOV_R8_R8 = 0x46c0,
	T32_NOP_W = 0x8000f3af,
	A32_NOP = 0xe320f000,
	A32_MOV_R0_R0 = 0xe1a00000,
	A64_NOP = 0xd503201f,
	PPC_NOP = 0x60000000,
	PPC_GROUP_ENDING_NOP = 0x60420000,
};

/* Of any of Arm's sets, since which one lies between two functions is not known. */
static size_t arm_padding_size(const u8 *code, size_t size)
{
	u32 word = size >= 4 ? load_le32(code) : 0, half = load_le16(code);

	if (word == A64_NOP || word == A32_NOP || word == A32_MOV_R0_R0 || word == T32_NOP_W)
		return 4;
	return !half || half == T32_NOP || half == T32_MOV_R8_R8 ? 2 : 0;
}

static size_t ppc_padding_size(u32 word)
{
	return !word || word == PPC_NOP || word == PPC_GROUP_ENDING_NOP ? 4 : 0;
}

static const struct {
	u8 shortest, longest;
	void (*classify)(const u8 *code, u64 address, struct insn *insn);
	unsigned int (*length)(const u8 *code, size_t size); /* where insn_size() does not know */
} isas[ISA_COUNT] = {
	[ISA_A64] = { 4, 4, a64_classify, NULL },
	[ISA_A32] = { 4, 4, a32_classify, NULL },
	[ISA_T32] = { 2, 4, t32_classify, NULL },
	[ISA_PPC64] = { 4, 8, ppc64_classify, ppc64_length },
	[ISA_PPC64LE] = { 4, 8, ppc64le_classify, ppc64le_length },
	[ISA_X86_64] = { 1, 15, x86_64_classify, x86_64_length },
};

/* There are at least the shortest instruction's bytes. */
static inline unsigned int length_of(enum isa isa, const u8 *code, size_t size)
{
	return likely(isa_is_arm(isa)) ? insn_size(isa, code) : isas[isa].length(code, size);
}

bool insn_decode(enum isa isa, const u8 *code, size_t size, u64 address, struct insn *insn)
{
	unsigned int length;

	if (size < isas[isa].shortest)
		return false;
	length = length_of(isa, code, size);
	if (size < length)
		return false;
	*insn = (struct insn){ .size = length, .target_isa = isa };
	isas[isa].classify(code, address, insn);
	return true;
}

u64 insn_count(enum isa isa, const u8 *code, size_t size)
{
	unsigned int shortest = isas[isa].shortest;
	u64 count = 0;

	if (shortest == isas[isa].longest)
		return size / shortest;
	for (size_t at = 0; at + shortest <= size; at += length_of(isa, code + at, size - at))
		count++;
	return count;
}

bool insn_data_address(enum isa isa, const u8 *code, size_t size, u64 address, u64 *data)
{
	if (isa == ISA_X86_64)
		return x86_64_data_address(code, size, address, data);
	return isa == ISA_A64 && a64_data_address(load_le32(code), address, data);
}

/* Zero if @code does not begin with padding. */
static size_t padding_size(enum isa isa, const u8 *code, size_t size)
{
	if (isa_is_arm(isa))
		return arm_padding_size(code, size);
	if (isa == ISA_X86_64)
		return x86_64_padding_size(code, size);
	return ppc_padding_size(insn_word(isa, code));
}

bool code_is_padding(enum isa isa, const u8 *code, size_t size)
{
	unsigned int shortest = isas[isa_is_arm(isa) ? ISA_T32 : isa].shortest;

	for (size_t at = 0, step; at + shortest <= size; at += step) {
		step = padding_size(isa, code + at, size - at);
		if (!step)
			return false;
	}
	return true;
}
