// SPDX-License-Identifier: MIT
#include "image/plt_stubs.h"

#include "arch/rules.h"

/* clang-format off */
#define A64_BTI_C		ENCODING(0xffffffff, 0xd503245f)
#define A64_ADRP_X16		ENCODING(0x9f00001f, 0x90000010)
#define A64_LDR_X17_X16		ENCODING(0xffc003ff, 0xf9400211)

#define A32_ADD_IP_PC		ENCODING(0xfffff000, 0xe28fc000)
#define A32_ADD_IP_IP		ENCODING(0xfffff000, 0xe28cc000)
#define A32_LDR_PC_IP		ENCODING(0xfffff000, 0xe5bcf000)
#define T32_BX_PC		ENCODING(0x0000ffff, 0x00004778)

#define PPC_STD_R2_R1		ENCODING(0xffff0003, 0xf8410000)
#define PPC_ADDIS_R2		ENCODING(0xfc1f0000, 0x3c020000)
#define PPC_LD_R12		ENCODING(0xffe00003, 0xe9800000)
#define PPC_PLD_PREFIX		ENCODING(0xfffc0000, 0x04100000) /* relative to its address */
#define PPC_PLD_R12		ENCODING(0xffff0000, 0xe5800000)

#define X86_ENDBR64		ENCODING(0xffffffff, 0xfa1e0ff3)
/* clang-format on */

#define A32_STUB_WORDS_MAX 4
#define PPC_STUB_WORDS_MAX 10
#define PPC_TOC_REGISTER 2

/* Returns zero outside the code. No stub contains a zero word. */
static u32 word_at(const struct stub_code *code, u64 at)
{
	return at < code->size && code->size - at >= 4 ? insn_word(code->isa, code->bytes + at) : 0;
}

bool a64_stub_at(const struct stub_code *code, u64 at, struct stub *stub)
{
	u32 adrp = word_at(code, at), ldr = word_at(code, at + 4);

	if (!is(adrp, A64_ADRP_X16) || !is(ldr, A64_LDR_X17_X16))
		return false;
	insn_data_address(ISA_A64, code->bytes + at, sizeof(adrp), code->address + at, &stub->slot);
	stub->slot += bits(ldr, 21, 10) * 8;
	stub->start = is(word_at(code, at - 4), A64_BTI_C) ? at - 4 : at;
	return true;
}

static u32 a32_expand_immediate(u32 word)
{
	u32 value = bits(word, 7, 0), rotation = 2 * bits(word, 11, 8);

	return value >> rotation | value << (-rotation % 32);
}

bool a32_stub_at(const struct stub_code *code, u64 at, struct stub *stub)
{
	u32 slot = code->address + at + 8, word = word_at(code, at);

	if (!is(word, A32_ADD_IP_PC))
		return false;
	for (int i = 1; i == 1 || (i < A32_STUB_WORDS_MAX && is(word, A32_ADD_IP_IP)); i++) {
		slot += a32_expand_immediate(word);
		word = word_at(code, at + 4 * i);
	}
	stub->slot = (u32)(slot + bits(word, 11, 0));
	stub->from_thumb = is(word_at(code, at - 4), T32_BX_PC);
	stub->start = stub->from_thumb ? at - 4 : at;
	return is(word, A32_LDR_PC_IP);
}

/* Matches the load of the callee's address into r12: TOC-relative or PC-relative. */
static bool ppc64_slot_at(const struct stub_code *code, u64 at, u64 *slot)
{
	u32 first = word_at(code, at), second = word_at(code, at + 4);

	if (is(first, PPC_LD_R12) && bits(first, 20, 16) == PPC_TOC_REGISTER)
		*slot = code->toc + sign_extend(first, 16);
	else if (is(first, PPC_ADDIS_R2) && is(second, PPC_LD_R12) &&
		 bits(first, 25, 21) == bits(second, 20, 16))
		*slot = code->toc + sign_extend(first, 16) * BIT(16) + sign_extend(second, 16);
	else if (is(first, PPC_PLD_PREFIX) && is(second, PPC_PLD_R12))
		*slot = code->address + at +
			sign_extend(bits(first, 17, 0) << 16 | bits(second, 15, 0), 34);
	else
		return false;
	return true;
}

/* A stub ends at its first unconditional branch. ELFv1's may first test for an unbound slot. */
bool ppc64_stub_at(const struct stub_code *code, u64 at, struct stub *stub)
{
	struct insn insn;

	if (!ppc64_slot_at(code, at, &stub->slot))
		return false;
	stub->start = is(word_at(code, at - 4), PPC_STD_R2_R1) ? at - 4 : at;
	for (int i = 0; i < PPC_STUB_WORDS_MAX; i++, at += insn.size) {
		if (!insn_decode(code->isa, code->bytes + at, code->size - at, 0, &insn))
			break;
		if (insn.kind != INSN_NONE && !insn.conditional) {
			stub->end = at + insn.size;
			return insn.kind == INSN_JUMP;
		}
	}
	return false;
}

bool x86_64_stub_at(const struct stub_code *code, u64 at, struct stub *stub)
{
	struct insn insn;

	stub->start = at;
	if (is(word_at(code, at), X86_ENDBR64))
		at += 4;
	return insn_decode(ISA_X86_64, code->bytes + at, code->size - at, 0, &insn) &&
	       insn.kind == INSN_JUMP &&
	       insn_data_address(ISA_X86_64, code->bytes + at, insn.size, code->address + at,
				 &stub->slot);
}
