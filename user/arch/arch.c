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
};

/* Of any of Arm's sets, since which one lies between two functions is not known. */
size_t arm_padding_size(const u8 *code, size_t size)
{
	u32 word = size >= 4 ? load_le32(code) : 0, half = load_le16(code);

	if (word == A64_NOP || word == A32_NOP || word == A32_MOV_R0_R0 || word == T32_NOP_W)
		return 4;
	return !half || half == T32_NOP || half == T32_MOV_R8_R8 ? 2 : 0;
}

static const struct isa_rules *const isas[ISA_COUNT] = {
	[ISA_A64] = &a64_rules,	    [ISA_A32] = &a32_rules,	    [ISA_T32] = &t32_rules,
	[ISA_PPC64] = &ppc64_rules, [ISA_PPC64LE] = &ppc64le_rules, [ISA_X86_64] = &x86_64_rules,
};

bool isa_of_machine(u16 machine, bool big_endian, enum isa *isa)
{
	bool found = false;

	for (int i = 0; machine && i < ISA_COUNT; i++) {
		if (isas[i]->machine == machine && (!found || isas[i]->big_endian == big_endian)) {
			*isa = i;
			found = true;
		}
	}
	return found;
}

/* There are at least the shortest instruction's bytes. */
static inline unsigned int length_of(enum isa isa, const u8 *code, size_t size)
{
	return likely(isa_is_arm(isa)) ? insn_size(isa, code) : isas[isa]->length(code, size);
}

bool insn_decode(enum isa isa, const u8 *code, size_t size, u64 address, struct insn *insn)
{
	unsigned int length;

	if (size < isas[isa]->shortest)
		return false;
	length = length_of(isa, code, size);
	if (size < length)
		return false;
	*insn = (struct insn){ .size = length, .target_isa = isa };
	isas[isa]->classify(code, address, insn);
	return true;
}

u64 insn_count(enum isa isa, const u8 *code, size_t size)
{
	unsigned int shortest = isas[isa]->shortest;
	u64 count = 0;

	if (shortest == isas[isa]->longest)
		return size / shortest;
	for (size_t at = 0; at + shortest <= size; at += length_of(isa, code + at, size - at))
		count++;
	return count;
}

size_t insn_last(enum isa isa, const u8 *code, size_t size)
{
	unsigned int shortest = isas[isa]->shortest;
	size_t last = 0;

	if (shortest == isas[isa]->longest)
		return size - min(size, shortest);
	for (size_t at = 0; at + shortest <= size; at += length_of(isa, code + at, size - at))
		last = at;
	return last;
}

bool insn_data_address(enum isa isa, const u8 *code, size_t size, u64 address, u64 *data)
{
	return isas[isa]->data_address && isas[isa]->data_address(code, size, address, data);
}

bool code_is_padding(enum isa isa, const u8 *code, size_t size)
{
	unsigned int shortest = isas[isa_is_arm(isa) ? ISA_T32 : isa]->shortest;

	for (size_t at = 0, step; at + shortest <= size; at += step) {
		step = isas[isa]->padding_size(code + at, size - at);
		if (!step)
			return false;
	}
	return true;
}
