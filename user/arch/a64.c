// SPDX-License-Identifier: MIT
/* Classifies A64 instructions. */
#include "arch/rules.h"

/* clang-format off */
/* Arm's class "branches, exception generating and system instructions": B to TSTART below. */
#define BRANCH_OR_SYSTEM	ENCODING(0x1c000000, 0x14000000)

#define B			ENCODING(0xfc000000, 0x14000000)
#define BL			ENCODING(0xfc000000, 0x94000000)
#define B_COND			ENCODING(0xff000000, 0x54000000) /* and BC.cond */
#define CBZ_CBNZ		ENCODING(0x7e000000, 0x34000000)
#define TBZ_TBNZ		ENCODING(0x7e000000, 0x36000000)
#define CB_CC			ENCODING(0x7e000000, 0x74000000) /* FEAT_CMPBR, every form */

#define BR			ENCODING(0xfffffc1f, 0xd61f0000)
/* The authenticated forms match both key A and key B. */
#define BRAZ			ENCODING(0xfffff81f, 0xd61f081f)
#define BRA			ENCODING(0xfffff800, 0xd71f0800)
#define BLR			ENCODING(0xfffffc1f, 0xd63f0000)
#define BLRAZ			ENCODING(0xfffff81f, 0xd63f081f)
#define BLRA			ENCODING(0xfffff800, 0xd73f0800)
#define RET			ENCODING(0xfffffc1f, 0xd65f0000)
#define RETA			ENCODING(0xfffffbe0, 0xd65f0be0) /* and RETAxSPPCR */
#define RETASPPC		ENCODING(0xffc0001f, 0x5500001f)
#define ERET			ENCODING(0xffffffff, 0xd69f03e0)
#define ERETA			ENCODING(0xfffffbff, 0xd69f0bff)
#define TEXIT			ENCODING(0xfffffbff, 0xd6ff03e0) /* traced as an ERET is */

#define SVC			ENCODING(0xffe0001f, 0xd4000001)
#define ISB			ENCODING(0xfffff0ff, 0xd50330df)
#define WFE			ENCODING(0xffffffff, 0xd503205f)
#define WFI			ENCODING(0xffffffff, 0xd503207f)
#define WFET_WFIT		ENCODING(0xffffffc0, 0xd5031000)
#define TSTART			ENCODING(0xffffffe0, 0xd5233060)

#define ADR			ENCODING(0x9f000000, 0x10000000)
#define ADRP			ENCODING(0x9f000000, 0x90000000)
#define LOAD_LITERAL		ENCODING(0x3b000000, 0x18000000)

#define ADD_SUB_TO_SP		ENCODING(0xbf80001f, 0x9100001f) /* and MOV */
#define ADD_SUB_REGISTER_TO_SP	ENCODING(0xbfe0001f, 0x8b20001f)
#define AND_TO_SP		ENCODING(0xff80001f, 0x9200001f)
#define SUB_FROM_SP		ENCODING(0xff8003e0, 0xd10003e0)
#define SUB_REGISTER_FROM_SP	ENCODING(0xffe003e0, 0xcb2003e0)
/* clang-format on */

enum {
	A64_FP = 29,
	A64_SP = 31,
};

/* The target of a branch whose offset, in instructions, is in bits @high to @low. */
static u64 target(u32 word, u64 address, unsigned int high, unsigned int low)
{
	return address + sign_extend(bits(word, high, low), high - low + 1) * 4;
}

static void classify_register_or_system(u32 word, struct insn *insn)
{
	if (is(word, RET) || is(word, RETA) || is(word, RETASPPC))
		insn_set_indirect(insn, INSN_RETURN);
	else if (is(word, BLR) || is(word, BLRAZ) || is(word, BLRA))
		insn_set_indirect(insn, INSN_CALL);
	else if (is(word, BR) || is(word, BRAZ) || is(word, BRA))
		insn_set_indirect(insn, INSN_JUMP);
	else if (is(word, ERET) || is(word, ERETA) || is(word, TEXIT))
		insn_set_indirect(insn, INSN_EXCEPTION_RETURN);
	else if (is(word, SVC))
		insn->kind = INSN_SYSCALL;
	else if (is(word, ISB))
		insn->waypoint = WAYPOINT_ISB;
	else if (is(word, WFE) || is(word, WFI) || is(word, WFET_WFIT))
		insn->waypoint = WAYPOINT_WFX;
	else if (is(word, TSTART))
		insn->waypoint = WAYPOINT_TSTART;
}

static enum sp_effect sp_effect_of(u32 word)
{
	u32 source = bits(word, 9, 5);

	if (bits(word, 4, 0) != A64_SP)
		return is(word, SUB_FROM_SP) || is(word, SUB_REGISTER_FROM_SP) ? SP_BELOW : SP_NONE;
	if (is(word, ADD_SUB_TO_SP) || is(word, ADD_SUB_REGISTER_TO_SP) || is(word, AND_TO_SP))
		return source == A64_SP ? SP_NONE : source == A64_FP ? SP_RESTORE : SP_LOAD;
	return SP_NONE;
}

static void a64_classify(const u8 *code, u64 address, struct insn *insn)
{
	u32 word = load_le32(code);

	if (likely(!is(word, BRANCH_OR_SYSTEM))) {
		insn->sp_effect = sp_effect_of(word);
		return;
	}
	if (is(word, B_COND) || is(word, CBZ_CBNZ))
		insn_set_conditional(insn, target(word, address, 23, 5));
	else if (is(word, BL))
		insn_set_direct(insn, INSN_CALL, target(word, address, 25, 0));
	else if (is(word, B))
		insn_set_direct(insn, INSN_JUMP, target(word, address, 25, 0));
	else if (is(word, TBZ_TBNZ))
		insn_set_conditional(insn, target(word, address, 18, 5));
	else if (is(word, CB_CC))
		insn_set_conditional(insn, target(word, address, 13, 5));
	else
		classify_register_or_system(word, insn);
}

size_t a64_count_plain(const u8 *code, size_t count)
{
	size_t plain = 0;

	for (; plain < count; plain++) {
		u32 word = load_le32(code + 4 * plain);

		if (is(word, BRANCH_OR_SYSTEM) ||
		    (unlikely(bits(word, 4, 0) == A64_SP) && sp_effect_of(word)))
			break;
	}
	return plain;
}

static bool a64_data_address(const u8 *code, size_t size __maybe_unused, u64 address, u64 *data)
{
	u32 word = load_le32(code);
	u64 immediate = sign_extend(bits(word, 23, 5) << 2 | bits(word, 30, 29), 21);

	if (is(word, ADR))
		*data = address + immediate;
	else if (is(word, ADRP))
		*data = ((address >> 12) + immediate) << 12;
	else if (is(word, LOAD_LITERAL))
		*data = target(word, address, 23, 5);
	else
		return false;
	return true;
}

const struct isa_rules a64_rules = {
	EM_AARCH64, false, 4, 4, a64_classify, arm_padding_size, .data_address = a64_data_address
};
