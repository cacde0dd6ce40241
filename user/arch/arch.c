// SPDX-License-Identifier: MIT
#include "arch/arch.h"

#include "arch/rules.h"

static const struct {
	u8 shortest, longest;
	void (*classify)(const u8 *code, u64 address, struct insn *insn);
} isas[ISA_COUNT] = {
	[ISA_A64] = { 4, 4, a64_classify },
	[ISA_A32] = { 4, 4, a32_classify },
	[ISA_T32] = { 2, 4, t32_classify },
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

bool insn_data_address(enum isa isa, const u8 *code, u64 address, u64 *data)
{
	return isa == ISA_A64 && a64_data_address(load_le32(code), address, data);
}

/* As they lie in memory. MOV of a register to itself is the NOP of older architectures. */
enum {
	T32_NOP = 0xbf00,
	T32_MOV_R8_R8 = 0x46c0,
	T32_NOP_W = 0x8000f3af,
	A32_NOP = 0xe320f000,
	A32_MOV_R0_R0 = 0xe1a00000,
	A64_NOP = 0xd503201f,
};

/* Zero if @code does not begin with padding. */
static size_t padding_size(const u8 *code, size_t size)
{
	u32 word = size >= 4 ? load_le32(code) : 0, half = load_le16(code);

	if (word == A64_NOP || word == A32_NOP || word == A32_MOV_R0_R0 || word == T32_NOP_W)
		return 4;
	return !half || half == T32_NOP || half == T32_MOV_R8_R8 ? 2 : 0;
}

bool code_is_padding(const u8 *code, size_t size)
{
	for (size_t at = 0, step; at + 2 <= size; at += step) {
		step = padding_size(code + at, size - at);
		if (!step)
			return false;
	}
	return true;
}
